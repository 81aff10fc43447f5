package kubevirtdatavolume

import (
	"errors"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
)

type options struct {
	Name              string         `option:"name,required" doc:"The name of the DataVolume, and of its claim."`
	Namespace         string         `option:"namespace,required" doc:"Its namespace."`
	State             string         `option:"state" default:"present" choices:"present,absent" doc:"Whether the disk should exist. One that is being deleted is not present: it is waited out and made again."`
	Force             bool           `option:"force" aliases:"delete_in_use" default:"false" doc:"With state absent, delete the disk even if a VM, a pod or an unfinished clone needs it. It never lets a change replace a disk."`
	Labels            map[string]any `option:"labels" doc:"Labels to set. A null value removes one. Others are kept. CDI copies them to the claim when it makes that."`
	Annotations       map[string]any `option:"annotations" doc:"Annotations to set, in the same way."`
	Source            *source        `option:"source" excludes:"source_ref" doc:"What fills the disk. Give one. A new disk needs this or source_ref."`
	SourceRef         *sourceRef     `option:"source_ref" doc:"The DataSource to clone."`
	Size              pvc.Size       `option:"size" doc:"The size of the disk, such as 10Gi. CDI adds room for a file system, and the module adds as much when it grows one. A new disk needs it, unless it is a clone. A larger one grows the claim."`
	StorageClassName  *string        `option:"storage_class_name" doc:"The StorageClass. Left out, CDI takes the default one. An empty string asks for a volume with no class."`
	AccessModes       []string       `option:"access_modes" choices:"ReadWriteOnce,ReadOnlyMany,ReadWriteMany,ReadWriteOncePod" doc:"How the volume may be mounted. Left out, the class's StorageProfile says."`
	VolumeMode        string         `option:"volume_mode" choices:"Filesystem,Block" doc:"Left out, the class's StorageProfile says."`
	ContentType       string         `option:"content_type" choices:"kubevirt,archive" doc:"What the source is: a disk image, as CDI assumes, or a tar archive."`
	Preallocation     *bool          `option:"preallocation" doc:"Whether to allocate the whole disk at once. Left out, CDI's own setting applies."`
	Checkpoints       []checkpoint   `option:"checkpoints" doc:"The stages of a warm import from vddk or imageio, oldest first. Those that the DataVolume lacks are appended, so give all of them or only the new ones."`
	FinalCheckpoint   *bool          `option:"final_checkpoint" doc:"Whether the last checkpoint ends the import. Give it together with a new checkpoint. Alone it is refused once CDI has started the last one."`
	ImmediateBinding  *bool          `option:"immediate_binding" doc:"Have CDI fill the disk now, even if its class waits for a first consumer."`
	Spec              map[string]any `option:"spec" secret_keys:"extraHeaders" doc:"A DataVolume's spec, as in its YAML. It is enough alone, and the other options are laid over it."`
	Wait              bool           `option:"wait" default:"true" doc:"Wait until the disk is usable, or with state absent gone, even if nothing was written."`
	WaitForCreation   bool           `option:"wait_for_creation" default:"false" doc:"With state present, never make the disk, and wait until someone else has. It needs wait. A task with no source does so by itself for a disk in the dataVolumeTemplates of a VM."`
	WaitTimeout       int64          `option:"wait_timeout" default:"300" min:"0" doc:"How many seconds to wait. CDI goes on after that, and the next run waits again."`
	MaxImportRestarts int64          `option:"max_import_restarts" default:"3" min:"0" doc:"The wait fails when CDI's worker is down and has been restarted this many times, and at least once. The restarts of a pod that was deleted before the task do not count. An image that cannot be pulled gets the time that the kubelet takes for as many retries, 70 seconds for 3."`
	kube.Connection
}

// The json tags below are CDI's names. No suboption is required, since spec may supply it.

type source struct {
	HTTP     *httpSource     `option:"http" json:"http,omitempty" doc:"Import from an http or https URL."`
	S3       *endpoint       `option:"s3" json:"s3,omitempty" doc:"Import from S3, by an http, https or s3 URL."`
	GCS      *bucket         `option:"gcs" json:"gcs,omitempty" doc:"Import from Google Cloud Storage, by a gs, http or https URL."`
	Registry *registrySource `option:"registry" json:"registry,omitempty" doc:"Import a container disk, by a docker or oci-archive URL, or from an image stream."`
	PVC      *reference      `option:"pvc" json:"pvc,omitempty" doc:"Clone a claim, from any namespace."`
	Snapshot *reference      `option:"snapshot" json:"snapshot,omitempty" doc:"Clone a VolumeSnapshot, from any namespace."`
	VDDK     *vddkSource     `option:"vddk" json:"vddk,omitempty" doc:"Import a VMware disk. It needs url, uuid, backingFile and secretRef."`
	ImageIO  *imageIOSource  `option:"imageio" json:"imageio,omitempty" doc:"Import an oVirt disk. It needs url and diskId."`
	Upload   any             `option:"upload,bare" json:"-" doc:"True to prepare for an upload. The wait ends when CDI is ready for it."`
	Blank    any             `option:"blank,bare" json:"-" doc:"True for an empty disk."`
}

type bucket struct {
	URL       string `option:"url" json:"url,omitempty" doc:"Where the data is. Its password and the values of its query are masked in all output."`
	SecretRef string `option:"secretRef" json:"secretRef,omitempty" doc:"The name of a Secret with the credentials."`
}

type endpoint struct {
	bucket
	CertConfigMap string `option:"certConfigMap" json:"certConfigMap,omitempty" doc:"The name of a ConfigMap with the CA certificate."`
}

type httpSource struct {
	endpoint
	Checksum           string   `option:"checksum" json:"checksum,omitempty" doc:"What the download must match, as ALGORITHM:DIGEST."`
	ExtraHeaders       []string `option:"extraHeaders,secret" json:"extraHeaders,omitempty" doc:"Whole header lines to send. Anyone who may read the DataVolume can read them."`
	SecretExtraHeaders []string `option:"secretExtraHeaders" json:"secretExtraHeaders,omitempty" doc:"The names of Secrets with more header lines."`
	InsecureSkipVerify *bool    `option:"insecureSkipVerify" json:"insecureSkipVerify,omitempty" doc:"Do not verify the server's certificate."`
}

type registrySource struct {
	endpoint
	ImageStream string    `option:"imageStream" json:"imageStream,omitempty" doc:"An OpenShift image stream, in place of url."`
	PullMethod  string    `option:"pullMethod" json:"pullMethod,omitempty" choices:"pod,node" doc:"Whether CDI's pod pulls the image, as CDI assumes, or the node does."`
	Platform    *platform `option:"platform" json:"platform,omitempty" doc:"Which of an index's images to take."`
}

type platform struct {
	Architecture string `option:"architecture" json:"architecture,omitempty" doc:"Such as amd64."`
}

type vddkSource struct {
	endpoint
	UUID         string `option:"uuid" json:"uuid,omitempty" doc:"The VM's UUID."`
	BackingFile  string `option:"backingFile" json:"backingFile,omitempty" doc:"The disk's path, such as [datastore1] vm/vm.vmdk."`
	Thumbprint   string `option:"thumbprint" json:"thumbprint,omitempty" doc:"The thumbprint of the server's certificate."`
	InitImageURL string `option:"initImageURL" json:"initImageURL,omitempty" doc:"An image that holds the VDDK library."`
	ExtraArgs    string `option:"extraArgs" json:"extraArgs,omitempty" doc:"The name of a ConfigMap with arguments for the library."`
}

type imageIOSource struct {
	endpoint
	DiskID             string `option:"diskId" json:"diskId,omitempty" doc:"The disk's id."`
	InsecureSkipVerify *bool  `option:"insecureSkipVerify" json:"insecureSkipVerify,omitempty" doc:"Do not verify the server's certificate."`
}

type reference struct {
	Name      string `option:"name" json:"name,omitempty" doc:"Its name."`
	Namespace string `option:"namespace" json:"namespace,omitempty" doc:"Its namespace. Left out, the new disk's."`
}

type sourceRef struct {
	reference
	Kind string `option:"kind" json:"kind" default:"DataSource" choices:"DataSource" doc:"Its kind."`
}

type checkpoint struct {
	Current  string  `option:"current,required" json:"current" doc:"The snapshot to copy."`
	Previous *string `option:"previous" json:"previous,omitempty" doc:"The snapshot, or VMware change id, that the disk already holds. Left out, the checkpoint before this one."`
}

// Subject names the disk in warnings and in the log.
func (o *options) Subject() string { return o.Namespace + "/" + o.Name }

// Validate checks all that can be checked without the server.
func (o *options) Validate() error {
	names := pvc.CheckNames(o.Namespace, o.Name)
	// The task that made a disk with a bad source can still delete it.
	if o.State == "absent" {
		return names
	}
	_, err := o.wanted()
	if o.WaitForCreation && !o.Wait {
		err = errors.Join(err, errors.New("wait_for_creation needs wait: true"))
	}
	return errors.Join(names, err)
}
