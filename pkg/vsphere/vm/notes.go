package vm

// LookupNotes say, for the reference, how a module finds its VM.
var LookupNotes = []string{
	"# Finding the VM\nThe task fails, in check mode too, if several VMs have the name, and lists their paths. So it does for a datacenter that vCenter lacks, and for an id that belongs to another datacenter. If a UUID fits a VM only as the other kind, BIOS or instance, the message says which to ask for. A task that needs a missing VM fails and lists near names. Where check mode goes on without the VM, the result has any planned write in `ops`, and no facts of the VM.",
	"`folder` is matched in whole segments. `/DC/prod` means `/DC/vm/prod` unless it fits a folder as it stands, and `/DC` is the top folder. Write names as vSphere's client shows them, such as `50% off` or `a/b`; the module escapes them. With `folder_match: tail`, the task fails if several folders end in the given path.",
	"Two placeholders find a VM loosely. The datacenter's top folder finds the only VM of the name anywhere below it, unless the task has `folder_match: exact` or could make the VM. On a standalone host, any `datacenter` stands for `ha-datacenter`, with a warning, and `folder` may start with that name.",
	"A task refuses to destroy data of a VM that a placeholder found, in check mode too. That covers removing, unregistering or customizing the VM; removing a device or a vApp property; and clearing the notes, a setting or an attribute. Removing a snapshot or reverting to one is refused only if the top folder found the VM. A task that removes a VM, a disk, a NIC or a snapshot, or reverts, also refuses a null `folder` or `datacenter` beside a name alone.",
}

// WriteNotes say what holds for each module that changes a VM.
var WriteNotes = []string{
	"# Changing a VM\nIf `name` disagrees with `uuid` or `moid`, or vCenter cannot reach the VM, a task that would write fails first, in check mode too. A task with nothing to write succeeds with a warning, unless it asks for the power state of a VM that is out of reach.",
	"If vSphere refuses a call, `msg` has the fault and those within it, such as a missing privilege and its object, or each host's reason for refusing a power-on. If a vSphere task fails, the module reads the VM, and reports the write as `failed`, or as `applied` with `partial`.",
	"If the connection drops or the session expires, the module logs in again and follows the same vSphere task. If the reply to a write is lost, it waits for any task that the write started, reads the VM, and never resends the write. The outcome is `unknown` if the VM does not show it, as after a guest reboot, and if a question or `task_timeout` ends the wait.",
	"If someone else changes the VM first, the module pauses for a random time, reads it and plans again. Each lost try is in `ops` as `failed`. It goes on while others make progress, for up to `task_timeout`, but gives up after about 16 seconds on a VM that is busy and does not change.",
	"Every vSphere module, and the inventory plugin, reads a byte or character that XML forbids as U+FFFD. A task that has read such text refuses to write U+FFFD, since that could overwrite the original, and names the API's member. That includes a change to a device, vApp property or scheduled task that holds such text. Give the whole text without U+FFFD, or correct it in vSphere.",
}

// DiskNotes say how a disk gets its datastore and its file.
var DiskNotes = []string{
	"# A disk's datastore and file\nWith `autoselect_datastore` or a datastore cluster, the module leaves out datastores on which the user lacks `Datastore.AllocateSpace`, if it can read the user's roles. From the free space it subtracts the task's other thick disks, whether new, cloned or grown; thin disks count as nothing. It takes the first datastore with room that Storage DRS recommends, or else the one with the most room, and in a tie the VM's own.",
	"Disks with the fewest choices of datastore are placed first, and among those the largest. vSAN datastores with equal free space count as one. If no datastore has room, the task fails before any write. vSphere judges the room itself on a datastore that the task names, and on vSAN, vVols and NFS, where a thick disk may take less than its size.",
	"A size beside `filename` grows the attached disk in a second reconfiguration. A smaller size than the file's fails the task, and so does any other size than that of an RDM's LUN. Without `Datastore.Browse`, the module warns and compares only after attaching, so a file that is too large fails the task with `changed: true`, and stays attached.",
	"vSAN and vVols show a top folder by an id. Where two paths differ only in that folder, the module asks vSphere for the id. If it gets no answer, it names the path with the id. It then takes a disk that stays to be the one meant, with a warning, and fails on a disk to remove or a file that the VM may have already.",
}

// SecretsNote says what a result masks.
const SecretsNote = "# A VM's secrets\nResults mask each setting, custom attribute or vApp property whose name speaks of a password, a token, a private or API key, the OVF environment, or cloud-init or Ignition data, such as `RemoteDisplay.vnc.password` or `guestinfo.userdata`. They also mask a vApp property of type `password`. They do not mask an empty value, `TRUE`, `FALSE`, or a key that only describes a secret, such as `guestinfo.userdata.encoding`. In other text they mask only the task's own secrets, and a URL's password and secret parameters, such as `token` or `sig`."

// TagsNote says how a task that attaches tags goes about it.
const TagsNote = "# Attaching tags\nA category may be given by its id, either name may hold colons, and letter case counts. The task fails before any write if a tag does not exist, if its category is not for the object's type, or if it gives two tags of a category that allows one. The op `attach_tags` attaches the tags that replace none, in one request. Then `replace_tag` swaps each tag of a category that allows one."
