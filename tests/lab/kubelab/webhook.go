package kubelab

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strconv"
	"sync/atomic"

	"settle/pkg/kube"
	"settle/tests/lab"
)

// IsWrite reports a request that may change the cluster, which a dry run does not.
func IsWrite(request lab.Request) bool {
	return request.Method != http.MethodGet && request.URL.Query().Get("dryRun") != "All"
}

// Webhook stands in for the admission webhooks of CDI's API server, in one namespace. The real API server calls it.
// Its answers follow CDI's source code.
type Webhook struct {
	// Down makes it drop each call, and Calls counts them all.
	Down  atomic.Bool
	Calls atomic.Int64

	cluster *Cluster
	t       lab.T
}

// Webhook returns once the API server asks it about each new DataVolume, and each new claim that wants its StorageProfile.
func (c *Cluster) Webhook(t lab.T, namespace string) *Webhook {
	t.Helper()
	w := &Webhook{cluster: c, t: t}
	server := httptest.NewUnstartedServer(http.HandlerFunc(w.serve))
	server.TLS = &tls.Config{Certificates: []tls.Certificate{c.CA.Issue(t, "cdi-api").TLS}}
	server.StartTLS()
	t.Cleanup(server.Close)
	common := fmt.Sprintf(`admissionReviewVersions: [v1], sideEffects: None, failurePolicy: Fail, timeoutSeconds: 30,
		clientConfig: {url: %q, caBundle: %s}, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: %s}}`,
		server.URL, base64.StdEncoding.EncodeToString([]byte(lab.ReadFile(t, c.CA.CertFile))), namespace)
	c.Create(t, `{apiVersion: admissionregistration.k8s.io/v1, kind: MutatingWebhookConfiguration, metadata: {name: %[1]s}, webhooks: [
		{name: datavolume-mutate.cdi.kubevirt.io, %[2]s,
		rules: [{apiGroups: [cdi.kubevirt.io], apiVersions: [v1beta1], resources: [datavolumes], operations: [CREATE]}]},
		{name: pvc-mutate.cdi.kubevirt.io, %[2]s, objectSelector: {matchLabels: {cdi.kubevirt.io/applyStorageProfile: "true"}},
		rules: [{apiGroups: [""], apiVersions: [v1], resources: [persistentvolumeclaims], operations: [CREATE]}]}]}`, namespace, common)
	probe := parse(t, `{apiVersion: cdi.kubevirt.io/v1beta1, kind: DataVolume, metadata: {name: probe}, spec: {}}`, nil).Tree()
	lab.Eventually(t, "the API server calls the webhook", func() bool {
		return c.Client.DryRunCreate(context.Background(), DataVolumes.In(namespace), probe) == nil && w.Calls.Load() > 0
	})
	return w
}

func (w *Webhook) serve(reply http.ResponseWriter, call *http.Request) {
	w.Calls.Add(1)
	body, err := io.ReadAll(call.Body)
	if w.Down.Load() || err != nil {
		panic(http.ErrAbortHandler)
	}
	request := kube.Object{Result: kube.Parse(string(body)).Get("request")}
	object := kube.Object{Result: request.Get("object")}
	response := lab.Args{"uid": request.Text("uid"), "allowed": true}
	if object.Text("kind") == "PersistentVolumeClaim" {
		response["patchType"], response["patch"] = "JSONPatch", w.applyProfile(object)
	} else if refused := cmp.Or(w.authorize(request, object), w.validate(request.Text("namespace"), object)); refused != (refusal{}) {
		response["allowed"], response["status"] = false, refused
	}
	_ = json.NewEncoder(reply).Encode(lab.Args{"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response})
}

// applyProfile is the patch that fills in the access modes, and adds room for a file system.
func (w *Webhook) applyProfile(claim kube.Object) []byte {
	size := w.cluster.requestFor(w.t, kube.Object{Result: claim.Get("spec")})
	patch := []lab.Args{{"op": "add", "path": "/spec/resources/requests/storage", "value": size}}
	if !claim.Get("spec.accessModes.0").Exists() {
		patch = append(patch, lab.Args{"op": "add", "path": "/spec/accessModes", "value": []string{"ReadWriteOnce"}})
	}
	return []byte(lab.JSON(w.t, patch))
}

type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func notFound(resource, name string) refusal {
	return refusal{http.StatusBadRequest, fmt.Sprintf("%s %q not found", resource, name)}
}

func invalid(format string, args ...any) refusal {
	return refusal{http.StatusUnprocessableEntity, " " + fmt.Sprintf(format, args...)}
}

// authorize follows a clone to its source, and asks the API server whether the user may copy that.
func (w *Webhook) authorize(request, volume kube.Object) refusal {
	own, source := request.Text("namespace"), volume.Get("spec.source")
	if name := volume.Text("spec.sourceRef.name"); name != "" {
		dataSources := kube.Resource{API: DataVolumes.API, Plural: "datasources"}
		dataSource := w.cluster.Get(w.t, dataSources.In(cmp.Or(volume.Text("spec.sourceRef.namespace"), own)).Named(name))
		if !dataSource.Exists() {
			return notFound("datasources.cdi.kubevirt.io", name)
		}
		if source = dataSource.Get("spec.source"); len(source.Map()) == 0 {
			return invalid("Empty source field in '%s'. DataSource may not be ready yet", name)
		}
	}
	from, user := cmp.Or(source.Get("pvc.namespace").Str, source.Get("snapshot.namespace").Str, own), request.Text("userInfo.username")
	if from == own {
		return refusal{}
	}
	if !w.cluster.Get(w.t, kube.Namespaces.In("").Named(from)).Exists() {
		return notFound("namespaces", from)
	}
	review := w.cluster.Create(w.t, `{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview, spec: {user: %q, groups: %s,
		resourceAttributes: {namespace: %s, group: cdi.kubevirt.io, resource: datavolumes, subresource: source, verb: create}}}`,
		user, request.Get("userInfo.groups").Raw, from)
	if !review.Get("status.allowed").Bool() {
		return invalid("User %s has insufficient permissions in clone source namespace %s", user, from)
	}
	return refusal{}
}

var checksumForm = regexp.MustCompile(`^(md5|sha1|sha256|sha512):[0-9a-fA-F]+$`)

func (w *Webhook) validate(namespace string, volume kube.Object) refusal {
	claim := w.cluster.Get(w.t, kube.Claims.In(namespace).Named(volume.Name()))
	adopts, _ := strconv.ParseBool(volume.Annotation("cdi.kubevirt.io/allowClaimAdoption").Str)
	expected := adopts || claim.Annotation(CDIPrefix+"populatedFor").Str == volume.Name() || claim.Text("metadata.ownerReferences.0.kind") == "DataVolume"
	checksum, registry := volume.Text("spec.source.http.checksum"), volume.Get("spec.source.registry")
	switch {
	case claim.Exists() && !expected:
		return invalid("Destination PVC %s/%s already exists", namespace, volume.Name())
	case checksum != "" && !checksumForm.MatchString(checksum):
		return invalid("Invalid checksum format")
	case registry.Get("imageStream").Exists() && registry.Get("pullMethod").Str != "node":
		return invalid("Source registry ImageStream is supported only with node pull import method")
	}
	return refusal{}
}
