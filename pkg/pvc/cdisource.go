package pvc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// The annotations that ask CDI for work.
const (
	cdiPrefix        = "cdi.kubevirt.io/storage."
	importSource     = cdiPrefix + "import.source"
	importEndpoint   = cdiPrefix + "import.endpoint"
	uploadTarget     = cdiPrefix + "upload.target"
	contentType      = cdiPrefix + "contentType"
	immediateBinding = cdiPrefix + "bind.immediate.requested"
	cloneRequest     = "k8s.io/CloneRequest"
)

// CDISource follows a DataVolume's source.
type CDISource struct {
	HTTP        *Endpoint `option:"http" doc:"Import from an http or https URL."`
	S3          *Endpoint `option:"s3" doc:"Import from S3, by an http or https URL."`
	GCS         *Bucket   `option:"gcs" doc:"Import from Google Cloud Storage, by a gs, http or https URL."`
	Registry    *Endpoint `option:"registry" doc:"Import a container disk, from a docker:// URL."`
	PVC         *Original `option:"pvc" doc:"Clone a claim. With wait, nothing is written until it exists and is filled. One in another namespace needs a clone token in annotations, which CDI issues only to a DataVolume."`
	Upload      any       `option:"upload,bare" doc:"True to prepare for an upload. The wait ends when CDI is ready for it."`
	Blank       any       `option:"blank,bare" doc:"True for an empty disk image."`
	ContentType string    `option:"content_type" choices:"kubevirt,archive" doc:"What the source is: a disk image, as CDI assumes, or a tar archive."`
}

// Bucket is a source that has no CA setting.
type Bucket struct {
	URL       string `option:"url,required" doc:"Where the data is. Its password and the values of its query are masked in all output."`
	SecretRef string `option:"secretRef" doc:"The name of a Secret with the credentials."`
}

// Endpoint is a source with a URL.
type Endpoint struct {
	Bucket
	CertConfigMap string `option:"certConfigMap" doc:"The name of a ConfigMap with the CA certificate."`
}

// Original is the claim to clone.
type Original struct {
	Name      string `option:"name,required" doc:"Its name."`
	Namespace string `option:"namespace" doc:"Its namespace. Left out, the new claim's."`
}

// Validate refuses a URL that CDI could never fetch.
func (b *Bucket) Validate() error {
	b.URL = strings.TrimSpace(b.URL)
	if !strings.Contains(b.URL, "://") {
		return errors.New("url must start with a scheme, such as https:// or docker://")
	}
	return nil
}

// Validate allows no source, as in "blank: false", which asks for a plain claim.
func (s *CDISource) Validate() error {
	_, uploadErr := requested("upload", s.Upload)
	_, blankErr := requested("blank", s.Blank)
	if err := errors.Join(uploadErr, blankErr); err != nil {
		return err
	}
	switch sources := s.sources(""); {
	case len(sources) > 1:
		return fmt.Errorf("give one source, not %s", strings.Join(slices.Sorted(maps.Keys(sources)), " and "))
	case len(sources) == 0 && s.ContentType != "":
		return errors.New("content_type needs a source")
	}
	return nil
}

// requested reads a boolean, or the empty dictionary that a DataVolume has.
func requested(name string, value any) (bool, error) {
	if settings, isDict := value.(map[string]any); value == nil || isDict && len(settings) == 0 {
		return isDict, nil
	}
	on, err := ansible.Bool(value)
	if err != nil {
		return false, fmt.Errorf("%s %w", name, err)
	}
	return on, nil
}

// sources gives the annotations for each source that is asked for.
func (s *CDISource) sources(namespace string) map[string]tree {
	sources := map[string]tree{}
	endpoints := map[string]*Endpoint{"http": s.HTTP, "s3": s.S3, "registry": s.Registry}
	if s.GCS != nil {
		endpoints["gcs"] = &Endpoint{Bucket: *s.GCS}
	}
	for name, endpoint := range endpoints {
		if endpoint != nil {
			sources[name] = tree{
				importSource: name, importEndpoint: endpoint.URL,
				cdiPrefix + "import.secretName": endpoint.SecretRef, cdiPrefix + "import.certConfigMap": endpoint.CertConfigMap,
			}
			maps.DeleteFunc(sources[name], func(_ string, value any) bool { return value == "" })
		}
	}
	if s.PVC != nil {
		sources["pvc"] = tree{cloneRequest: cmp.Or(s.PVC.Namespace, namespace) + "/" + s.PVC.Name}
	}
	if on, _ := requested("upload", s.Upload); on {
		sources["upload"] = tree{uploadTarget: ""}
	}
	if on, _ := requested("blank", s.Blank); on {
		sources["blank"] = tree{importSource: "none"}
	}
	return sources
}

func (o *Options) cdiAnnotations() tree {
	annotations := tree{}
	if o.CDISource != nil {
		for _, source := range o.CDISource.sources(o.Namespace) {
			maps.Copy(annotations, source)
		}
		if o.CDISource.ContentType != "" {
			annotations[contentType] = o.CDISource.ContentType
		}
	}
	if o.ImmediateBinding != nil {
		// CDI takes any value as a yes, even "false", so a no is a removal.
		annotations[immediateBinding] = nil
		if *o.ImmediateBinding {
			annotations[immediateBinding] = "true"
		}
	}
	return annotations
}

// describesSource reports whether an annotation tells CDI what to write into the claim.
func describesSource(key string) bool {
	return strings.HasPrefix(key, cdiPrefix+"import.") || key == uploadTarget || key == contentType || key == cloneRequest
}

// checkSameSource refuses to give an existing claim another source.
func checkSameSource(wanted tree, observed kube.Object) error {
	for _, key := range slices.Sorted(maps.Keys(wanted)) {
		want, have := wanted[key], observed.Annotation(key)
		text, _ := want.(string)
		resigned := key == importEndpoint && have.Exists() && withoutSignature(text) == withoutSignature(have.String())
		switch {
		case !describesSource(key), want == have.Value(), key == contentType && want == contentTypeOf(observed), resigned && filled(observed):
		case resigned:
			return fmt.Errorf("the claim is not filled yet, and its URL has another signature (%s differs). "+
				"Leave cdi_source out to wait for it, or delete it first with state: absent to start again", key)
		default:
			return fmt.Errorf("the claim exists with another CDI source, or none (%s differs), and changing that could overwrite its data. "+
				"Leave cdi_source out, or delete the claim first with state: absent", key)
		}
	}
	return nil
}

// checkImport refuses an import that CDI would try for ever.
func checkImport(claim kube.Object) error {
	if workOf(claim) != importWork || populatorWork(claim) != noWork {
		return nil
	}
	source, isArchive := cmp.Or(claim.Annotation(importSource).String(), "http"), contentTypeOf(claim) == "archive"
	switch endpoint := claim.Annotation(importEndpoint); {
	case isArchive && source == "none":
		return errors.New("a blank source cannot have content_type archive")
	case isArchive && source == "registry":
		return errors.New("a registry source cannot have content_type archive")
	case isArchive && volumeModeOf(claim) == "Block":
		return errors.New("content_type archive needs volume_mode Filesystem")
	case endpoint.Exists():
		return checkURL(source, endpoint.String())
	}
	return nil
}
