package kube

import (
	"encoding/json"
	"fmt"
	"net/url"
	"path"
	"strings"

	"settle/pkg/phrase"

	"github.com/tidwall/gjson"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Resource is a kind of object, by its place in the API.
type Resource struct {
	// API is "api/v1" for the core group, and otherwise "apis/GROUP/VERSION".
	API    string
	Plural string
}

// The built-in resources that more than one job or test uses.
var (
	Claims         = Resource{"api/v1", "persistentvolumeclaims"}
	Volumes        = Resource{"api/v1", "persistentvolumes"}
	Events         = Resource{"api/v1", "events"}
	Pods           = Resource{"api/v1", "pods"}
	Nodes          = Resource{"api/v1", "nodes"}
	Namespaces     = Resource{"api/v1", "namespaces"}
	StorageClasses = Resource{"apis/storage.k8s.io/v1", "storageclasses"}
)

// Ref is the address of one object, or without a name of a collection.
type Ref struct {
	Resource
	Namespace   string
	Name        string
	Subresource string
}

// In addresses the collection in a namespace, or with "" in the whole cluster.
func (r Resource) In(namespace string) Ref {
	return Ref{Resource: r, Namespace: namespace}
}

// Named addresses one object of the collection.
func (r Ref) Named(name string) Ref {
	r.Name = name
	return r
}

// Sub addresses a subresource, such as status.
func (r Ref) Sub(subresource string) Ref {
	r.Subresource = subresource
	return r
}

// String is NAMESPACE/NAME, or what there is of it.
func (r Ref) String() string {
	return path.Join(r.Namespace, r.Name)
}

// Check refuses a name that would lead to another address. The server decodes a path before it splits it.
func (r Ref) Check() error {
	for _, name := range []string{r.Namespace, r.Name} {
		if name == "." || name == ".." || strings.ContainsAny(name, "/%") {
			return fmt.Errorf("%q cannot be a name in Kubernetes, which has no / or %% and is not . or ..", phrase.Shorten(name))
		}
	}
	return nil
}

// Path is the escaped URL path.
func (r Ref) Path() string {
	escaped := "/" + r.API
	if r.Namespace != "" {
		escaped += "/namespaces/" + url.PathEscape(r.Namespace)
	}
	for _, segment := range []string{r.Plural, r.Name, r.Subresource} {
		if segment != "" {
			escaped += "/" + url.PathEscape(segment)
		}
	}
	return escaped
}

// Object is an API object as the server sent it. Get takes a gjson path. The zero value does not exist.
// Objects stay JSON so that fields newer than this code survive a write. Decode gives a typed view for reading.
type Object struct {
	gjson.Result
	// from is the client that has read it, if one has.
	from *Client
}

// Parse wraps an object's JSON.
func Parse(text string) Object {
	return Object{Result: gjson.Parse(text)}
}

func (c *Client) parse(text []byte) Object { return Object{gjson.Parse(string(text)), c} }

// ObjectOf lets options or decoded JSON, which always encode, be read by path.
func ObjectOf(value any) Object {
	encoded, _ := json.Marshal(value)
	return Parse(string(encoded))
}

// Text is the string at a path, or "".
func (o Object) Text(path string) string { return o.Get(path).String() }

// Part is the object at a path.
func (o Object) Part(path string) Object { return Object{o.Get(path), o.from} }

// Name is metadata.name.
func (o Object) Name() string { return o.Text("metadata.name") }

// UID is metadata.uid.
func (o Object) UID() string { return o.Text("metadata.uid") }

// ResourceVersion is metadata.resourceVersion.
func (o Object) ResourceVersion() string { return o.Text("metadata.resourceVersion") }

// Terminating reports whether the object's deletion has begun.
func (o Object) Terminating() bool { return o.Text("metadata.deletionTimestamp") != "" }

// Absence is "does not exist" or "is being deleted", or "" for an object that is there to stay.
func (o Object) Absence() string {
	switch {
	case !o.Exists():
		return "does not exist"
	case o.Terminating():
		return "is being deleted"
	}
	return ""
}

// ControlledBy names the object's controller, if that is of the kind.
func (o Object) ControlledBy(kind string) string {
	return o.Get("metadata.ownerReferences.#(controller==true)#").Get(`#(kind=="` + kind + `").name`).Str
}

// Annotation looks up one annotation. Its Exists tells an empty value from none.
func (o Object) Annotation(key string) gjson.Result {
	return o.Get("metadata.annotations." + gjson.Escape(key))
}

// Label looks up one label.
func (o Object) Label(key string) gjson.Result {
	return o.Get("metadata.labels." + gjson.Escape(key))
}

// Tree decodes a fresh copy for editing, with its numbers untouched. It is empty for the zero Object.
func (o Object) Tree() map[string]any {
	tree := map[string]any{}
	if o.IsObject() {
		// The text was validated when it arrived.
		_ = utiljson.Unmarshal([]byte(o.Raw), &tree)
	}
	return tree
}
