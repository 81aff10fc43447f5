// Package cdi knows how KubeVirt's Containerized Data Importer (CDI) is asked to fill a claim, and what its
// annotations say of that work. It makes no requests.
package cdi

const (
	group  = "cdi.kubevirt.io"
	prefix = group + "/storage."
)

// The annotations that ask CDI for work.
const (
	ImportSource        = prefix + "import.source"
	ImportEndpoint      = prefix + "import.endpoint"
	ImportSecret        = prefix + "import.secretName"
	ImportCertConfigMap = prefix + "import.certConfigMap"
	UploadTarget        = prefix + "upload.target"
	CloneRequest        = "k8s.io/CloneRequest"
	ContentType         = prefix + "contentType"
	ImmediateBinding    = prefix + "bind.immediate.requested"
	AllowAdoption       = group + "/allowClaimAdoption"
	PermissiveClone     = group + "/permissiveClone"

	cloneToken         = prefix + "clone.token"
	extendedCloneToken = prefix + "extended.clone.token"
)

// The annotations in which CDI reports its work.
const (
	populatedFor           = prefix + "populatedFor"
	createdFor             = group + "/createdForDataVolume"
	preallocationRequested = prefix + "preallocation.requested"
	fatalError             = prefix + "import.fatalError"
	progress               = prefix + "populator.progress"
	stagingClaim           = prefix + "populator.pvcPrime"
	cloneDone              = "k8s.io/CloneOf"
	clonePhase             = group + "/clonePhase"
	sourceNamespace        = group + "/dataSourceNamespace"
	cloneError             = group + "/cloneError"

	currentCheckpoint      = prefix + "checkpoint.current"
	finalCheckpoint        = prefix + "checkpoint.final"
	checkpointsDone        = prefix + "checkpoint.done"
	copiedCheckpointPrefix = prefix + "checkpoint.copied."
)

// The annotations in which CDI reports its pod, the worker. A clone has a second pod, at its source.
const (
	workerPhase       = prefix + "pod.phase"
	workerReady       = prefix + "pod.ready"
	workerRestarts    = prefix + "pod.restarts"
	workerSchedulable = prefix + "pod.schedulable"
	targetCondition   = prefix + "condition.running"
	sourceCondition   = prefix + "condition.source.running"
	importPodName     = prefix + "import.importPodName"
	uploadPodName     = prefix + "uploadPodName"
	sourcePodName     = prefix + "sourceClonePodName"
)

// AppLabel is the value that CDI gives the label app on every claim that it imports into.
const AppLabel = "containerized-data-importer"

// storageProfileLabel has CDI's webhook complete a new claim from its class's StorageProfile.
const storageProfileLabel = group + "/applyStorageProfile"
