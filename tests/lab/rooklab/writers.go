package rooklab

import (
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"

	"settle/pkg/kube"
	"settle/tests/lab"
	"settle/tests/lab/kubelab"
)

// Verb is how a tool writes an object.
type Verb string

// The verbs. Create and Merge are client-side, and the other two are server-side applies.
const (
	Create     Verb = "create"
	Merge      Verb = "merge"
	Apply      Verb = "apply"
	ForceApply Verb = "force"
)

// WriteAs writes an object under a tool's field manager. Its error is the API server's refusal.
func (p *Plane) WriteAs(t lab.T, manager string, verb Verb, object lab.Args) error {
	t.Helper()
	ref, query := kubelab.RefOf(kube.ObjectOf(object)), url.Values{"fieldManager": {manager}}
	method, contentType := http.MethodPatch, "application/apply-patch+yaml"
	switch verb {
	case Create:
		method, contentType, ref = http.MethodPost, "application/json", ref.Named("")
	case Merge:
		contentType = string(kube.MergePatch)
	case ForceApply:
		query.Set("force", "true")
	}
	request, err := http.NewRequest(method, p.URL+ref.Path()+"?"+query.Encode(), strings.NewReader(lab.JSON(t, object)))
	lab.Must(t, err)
	request.Header.Set("Content-Type", contentType)
	response, err := p.http.Do(request)
	lab.Must(t, err)
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	lab.Must(t, err)
	if response.StatusCode >= http.StatusBadRequest {
		return errors.New(kube.Parse(string(reply)).Text("message"))
	}
	return nil
}
