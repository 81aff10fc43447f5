package kubevirtpvc

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"settle/pkg/kube/cdi"
)

// cdiSource has the shape of a DataVolume's source.
type cdiSource struct {
	HTTP        *endpoint `option:"http" doc:"Import from an http or https URL."`
	S3          *endpoint `option:"s3" doc:"Import from S3, by an http or https URL."`
	GCS         *bucket   `option:"gcs" doc:"Import from Google Cloud Storage, by a gs, http or https URL."`
	Registry    *endpoint `option:"registry" doc:"Import a container disk, from a docker:// URL."`
	PVC         *original `option:"pvc" doc:"Clone a claim. With wait, nothing is written until it exists and is filled. Without wait, a source that is not ready is refused. One in another namespace needs a clone token in annotations, which CDI issues only to a DataVolume."`
	Upload      any       `option:"upload,bare" doc:"True to prepare for an upload. The wait ends when CDI is ready for it."`
	Blank       any       `option:"blank,bare" doc:"True for an empty disk image."`
	ContentType string    `option:"content_type" choices:"kubevirt,archive" doc:"What the source is: a disk image, as CDI assumes, or a tar archive."`
}

// bucket is a source that has no CA setting.
type bucket struct {
	URL       string `option:"url,required" doc:"Where the data is. Its password and the values of its query are masked in all output."`
	SecretRef string `option:"secretRef" doc:"The name of a Secret with the credentials."`
}

// endpoint is a source with a URL.
type endpoint struct {
	bucket
	CertConfigMap string `option:"certConfigMap" doc:"The name of a ConfigMap with the CA certificate."`
}

// original is the claim to clone.
type original struct {
	Name      string `option:"name,required" doc:"Its name."`
	Namespace string `option:"namespace" doc:"Its namespace. Left out, the new claim's."`
}

// Validate refuses a URL that CDI could never fetch.
func (b *bucket) Validate() error {
	b.URL = strings.TrimSpace(b.URL)
	if !strings.Contains(b.URL, "://") {
		return errors.New("url must start with a scheme, such as https:// or docker://")
	}
	return nil
}

// Validate allows no source, as in "blank: false", which asks for a plain claim.
func (s *cdiSource) Validate() error {
	_, uploadErr := cdi.IsRequested("upload", s.Upload)
	_, blankErr := cdi.IsRequested("blank", s.Blank)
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

// sources gives the annotations for each source that is asked for.
func (s *cdiSource) sources(namespace string) map[string]tree {
	sources := map[string]tree{}
	endpoints := map[string]*endpoint{"http": s.HTTP, "s3": s.S3, "registry": s.Registry}
	if s.GCS != nil {
		endpoints["gcs"] = &endpoint{bucket: *s.GCS}
	}
	for name, endpoint := range endpoints {
		if endpoint != nil {
			sources[name] = tree{
				cdi.ImportSource: name, cdi.ImportEndpoint: endpoint.URL,
				cdi.ImportSecret: endpoint.SecretRef, cdi.ImportCertConfigMap: endpoint.CertConfigMap,
			}
			maps.DeleteFunc(sources[name], func(_ string, value any) bool { return value == "" })
		}
	}
	if s.PVC != nil {
		sources["pvc"] = tree{cdi.CloneRequest: cmp.Or(s.PVC.Namespace, namespace) + "/" + s.PVC.Name}
	}
	if on, _ := cdi.IsRequested("upload", s.Upload); on {
		sources["upload"] = tree{cdi.UploadTarget: ""}
	}
	if on, _ := cdi.IsRequested("blank", s.Blank); on {
		sources["blank"] = tree{cdi.ImportSource: "none"}
	}
	return sources
}

func (o *options) cdiAnnotations() tree {
	annotations := tree{}
	if o.CDISource != nil {
		for _, source := range o.CDISource.sources(o.Namespace) {
			maps.Copy(annotations, source)
		}
		if o.CDISource.ContentType != "" {
			annotations[cdi.ContentType] = o.CDISource.ContentType
		}
	}
	if o.ImmediateBinding != nil {
		annotations[cdi.ImmediateBinding] = cdi.ImmediateBindingValue(*o.ImmediateBinding)
	}
	return annotations
}
