package disk

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/plan"
	"settle/pkg/vsphere/vm/change"
	"settle/pkg/vsphere/vm/device"
	"settle/pkg/vsphere/vm/vmread"
)

const keepAllFiles = "give delete_from_inventory: true to keep all of its files"

// releaser finds what must outlive a VM that is destroyed.
type releaser struct {
	*device.Editor
	target change.Target
	// unread are the VM's datastores whose other VMs this user cannot list.
	unread []string
}

// PlanRelease comes before a VM is destroyed, which takes every attached disk and the VM's folder with it.
// It detaches the disks that are not the VM's alone, and refuses if something that is needed cannot be saved that way.
// lost describes the disks that go with the VM.
func PlanRelease(target change.Target) (set change.Set, lost []plan.Difference) {
	r := &releaser{Editor: device.NewEditor(target, nil), target: target}
	if query := r.query(); target.DiskUses == nil {
		r.Needs.DiskUses = &query
		return r.Set, nil
	}
	r.checkFolder()
	r.checkSnapshots()
	for i, disk := range device.Disks(r.Devices) {
		if reason := r.whyKept(disk); reason != "" {
			r.detach(diskOption(i), disk, reason)
		} else {
			r.checkAttached(disk)
			lost = append(lost, plan.Difference{Option: diskOption(i), Before: sizeAndFiles(disk)})
		}
	}
	if blind := r.whyBlind(); blind != "" {
		r.Warn("Whether another VM uses this VM's files is not fully known, since %s.", blind)
	}
	return r.Set, lost
}

func (r *releaser) paths() paths {
	return paths{r.target, &r.Needs}
}

// holds reports whether a file is in the VM's own folder. The top of a datastore is no VM's own.
func (r *releaser) holds(file string) bool {
	home, at := splitPath(r.target.Config.Files.VmPathName), splitPath(file)
	below, _ := path.Split(home.rest)
	if home.top == "" || at.datastore != home.datastore || !strings.HasPrefix(at.rest, below) {
		return false
	}
	// A folder that the server does not place is likely the VM's only if it has the VM's name.
	same, doubt := r.paths().sameFolder(home.datastore, home.top, at.top)
	return same && (doubt == nil || at.top == r.target.VM.Name)
}

// query asks for the VMs on each datastore that has the VM's folder or a disk. One that has only its ISO image is left out.
func (r *releaser) query() vmread.DiskQuery {
	names := []string{datastoreIn(r.target.Config.Files.VmPathName)}
	for _, disk := range device.Disks(r.Devices) {
		for _, file := range device.Files(disk) {
			names = append(names, datastoreIn(file))
		}
	}
	query := vmread.DiskQuery{VM: r.target.VM.Self}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if ref := readableDatastore(r.target, name); ref != nil {
			query.Datastores = append(query.Datastores, *ref)
		} else if name != "" {
			r.unread = append(r.unread, name)
		}
	}
	return query
}

// whyBlind says why the list of other VMs may be short, or is "".
func (r *releaser) whyBlind() string {
	switch hidden := r.target.DiskUses.Hidden; {
	case len(r.unread) > 0:
		return "this user cannot read the datastore " + phrase.List(r.unread)
	case hidden > 0:
		return fmt.Sprintf("%d of the VMs on its datastores cannot be read", hidden)
	}
	return ""
}

// othersWith names the other VMs, and the snapshots of those, that have a matching file. It also gives the first such file.
func (r *releaser) othersWith(matches func(file string) bool) (names, first string) {
	var users, files []string
	for _, user := range r.target.DiskUses.Users {
		used := slices.Clone(user.Images)
		for _, disk := range user.Disks {
			used = append(used, device.Files(disk)...)
		}
		if used = lists.Keep(used, matches); user.VM != r.target.VM.Self && len(used) > 0 {
			users, files = append(users, userWords(user)), append(files, used...)
		}
	}
	if len(users) == 0 {
		return "", ""
	}
	return phrase.List(slices.Compact(slices.Sorted(slices.Values(users)))), slices.Min(files)
}

func (r *releaser) refuse(format string, args ...any) {
	r.Refuse("", "%s is not destroyed, since %s, or %s", r.target.Path, fmt.Sprintf(format, args...), keepAllFiles)
}

func (r *releaser) checkFolder() {
	if users, file := r.othersWith(r.holds); users != "" {
		r.refuse("%s is in its folder and is also used by %s; remove those VMs first, or take the file out of them", file, users)
	}
}

// whyKept says why a disk outside the VM's folder must outlive the VM, or is "". It goes by the file that the disk
// writes to, since a linked clone does not own the files below that.
func (r *releaser) whyKept(disk *types.VirtualDisk) string {
	files := device.Files(disk)
	if len(files) == 0 || r.holds(files[0]) {
		return ""
	}
	users, _ := r.othersWith(func(file string) bool {
		same, _ := r.paths().sameFile(file, files[0])
		return same
	})
	switch {
	case disk.VDiskId != nil:
		return fmt.Sprintf("it is the first class disk %s, such as a Kubernetes volume", disk.VDiskId.Id)
	case users != "":
		return "it is also used by " + users
	case r.whyBlind() != "" && (!r.paths().inOwnFolder(files[0]) || allowsSharing(r.Devices, disk)):
		return "it is shared or outside the VM's folder, and " + r.whyBlind()
	}
	return ""
}

// checkAttached looks at a disk that stays attached. One in the VM's folder is not saved by detaching it.
func (r *releaser) checkAttached(disk *types.VirtualDisk) {
	switch {
	case disk.VDiskId != nil:
		r.refuse("the first class disk %s, such as a Kubernetes volume, is in its folder; move or destroy that disk first", disk.VDiskId.Id)
	case r.whyBlind() != "" && allowsSharing(r.Devices, disk):
		r.refuse("its folder holds a shared disk (%s), and %s; run the task as a user who can read them", sizeAndFiles(disk), r.whyBlind())
	}
}

// checkSnapshots refuses if one of the VM's snapshots has a disk to keep, even one that the VM itself has given up.
func (r *releaser) checkSnapshots() {
	var found []string
	for _, user := range r.target.DiskUses.Users {
		if user.VM != r.target.VM.Self || user.Snapshot == nil {
			continue
		}
		for _, disk := range user.Disks {
			if reason := r.whyKept(disk); reason != "" {
				found = append(found, fmt.Sprintf("%s must be kept, as %s, and the snapshot %s keeps it from being detached",
					device.Files(disk)[0], reason, snapshotWords(user.Snapshot)))
			}
		}
	}
	if len(found) > 0 {
		r.refuse("%s; remove any linked clones and then the VM's snapshots first", slices.Min(found))
	}
}

func (r *releaser) detach(option string, disk *types.VirtualDisk, reason string) {
	file := device.Files(disk)[0]
	switch state := vmread.OutOfTouch(r.target.VM); {
	case state != "":
		r.refuse("%s must be kept, as %s, and cannot be detached while the VM is %s; repair that first", file, reason, state)
	case r.target.StaysTemplate:
		r.refuse("%s must be kept, as %s, and cannot be detached from a template; make it a VM first with is_template: false", file, reason)
	}
	r.RemoveDevice(disk)
	r.Differ(option, sizeAndFiles(disk), fateDetached)
	r.Warn("%s is detached and kept, since %s.", file, reason)
}
