package kinds

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"settle/pkg/ansible"
	"settle/pkg/kube"
	"settle/pkg/lists"
	"settle/pkg/pattern"
	"settle/pkg/phrase"
)

// Sought is a kind as a task names it. An APIVersion with no group searches every group.
type Sought struct {
	APIVersion, Kind string
	// Namespace is the task's, which may be "". A remembered scope is believed only if it agrees.
	Namespace string
}

// key is what a Kind is remembered under.
type key struct{ apiVersion, kind string }

func (s Sought) key() key { return key{s.APIVersion, s.Kind} }

// Finder serves one task. It is safe for concurrent use.
type Finder struct {
	session *kube.Session
	// confirmed has each Kind that the server has given during this task.
	confirmed sync.Map
}

// NewFinder shares what the session's login has discovered in earlier tasks.
func NewFinder(session *kube.Session) *Finder { return &Finder{session: session} }

// Use finds a kind and calls use. If the kind was only remembered and use meets a refusal that may mean that it has moved,
// Use asks the server, and calls use once more if it has. The error of a kind that is not served is an *UnknownError.
func (f *Finder) Use(ctx context.Context, sought Sought, use func(Kind) error) (Kind, error) {
	kind, doubts := f.remembered(sought)
	var err error
	if doubts != nil {
		if err = use(kind); !doubts(err) {
			return kind, err
		}
	}
	current, findErr := f.Confirm(ctx, sought)
	switch {
	case findErr != nil:
		return Kind{}, findErr
	case doubts != nil && current.Resource == kind.Resource && current.Namespaced == kind.Namespaced:
		return current, err
	}
	return current, use(current)
}

// Get reads one object, which need not exist.
func (f *Finder) Get(ctx context.Context, sought Sought, name string) (Found, error) {
	var found Found
	var err error
	found.Kind, err = f.Use(ctx, sought, func(kind Kind) (err error) {
		if found.Ref, err = kind.Object(sought.Namespace, name); err != nil {
			return ansible.Fail(ansible.OpValidate, err)
		}
		if name != "" {
			found.Object, err = f.session.Read(ctx, kube.Request{Ref: found.Ref})
		}
		return err
	})
	if kube.IsNotFound(err) {
		return found, nil
	}
	return found, err
}

// Found is an object with its kind and its address. The Object may not exist.
type Found struct {
	Kind   Kind
	Ref    kube.Ref
	Object kube.Object
}

// Subject names it in a message.
func (f Found) Subject() string { return f.Kind.Describe(f.Ref) }

// remembered also gives the test of whether an error puts the kind in doubt. That is nil if the server must be asked.
func (f *Finder) remembered(sought Sought) (kind Kind, doubts func(error) bool) {
	if found := matching(within(BuiltIn(), sought.APIVersion), sought.Kind); len(found) == 1 {
		// The server quotes the name of a missing object, and not of one whose kind it lacks.
		return found[0], func(err error) bool {
			return kube.IsUnserved(err) && (!kube.IsNotFound(err) || !strings.Contains(err.Error(), `"`))
		}
	}
	if kept, known := f.session.Discovered.Load(sought.key()); known && kept.(Kind).Namespaced == (sought.Namespace != "") {
		// The server checks a user's rights first, and those often go with the kind.
		return kept.(Kind), func(err error) bool { return kube.IsUnserved(err) || kube.IsForbidden(err) }
	}
	return Kind{}, nil
}

var apiVersionSyntax = pattern.Lazy(`^([a-zA-Z0-9][-.a-zA-Z0-9]*/)?[a-zA-Z0-9][-a-zA-Z0-9]*$`)

// Confirm gives the kind as the server has it now. It asks once in a task, unless the kind was not served.
func (f *Finder) Confirm(ctx context.Context, sought Sought) (Kind, error) {
	if kind, known := f.confirmed.Load(sought.key()); known {
		return kind.(Kind), nil
	}
	if sought.Kind == "" {
		return Kind{}, ansible.Fail(ansible.OpValidate, errors.New("the kind is missing"))
	}
	if !apiVersionSyntax().MatchString(sought.APIVersion) {
		return Kind{}, ansible.Failf(ansible.OpValidate, "%q is not an API version such as v1 or apps/v1",
			phrase.Shorten(sought.APIVersion))
	}
	f.Doubt(sought)
	kind, err := f.ask(ctx, sought)
	if err == nil {
		f.confirmed.Store(sought.key(), kind)
		f.session.Discovered.Store(sought.key(), kind)
	}
	return kind, err
}

// Doubt has the next search for a kind ask the server, unless the kind is built in.
func (f *Finder) Doubt(sought Sought) { f.session.Discovered.Delete(sought.key()) }

// Forget is for a task that has just changed which kinds there are, as by writing a CustomResourceDefinition.
func (f *Finder) Forget() {
	f.confirmed.Clear()
	f.session.Discovered.Clear()
}

func (f *Finder) ask(ctx context.Context, sought Sought) (Kind, error) {
	group, version := split(sought.APIVersion)
	var served []Kind
	if group != "" || version == "v1" {
		var err error
		if served, err = f.readKinds(ctx, group, version, f.session.ReadText); err != nil {
			return Kind{}, err
		}
		if found := matching(served, sought.Kind); len(found) > 0 {
			return found[0], nil
		}
	}
	apis, err := f.readRelated(ctx, sought)
	if err != nil {
		return Kind{}, err
	}
	for _, api := range apis {
		served = append(served, api.Kinds...)
	}
	switch found := matching(within(served, sought.APIVersion), sought.Kind); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return Kind{}, ansible.Failf(ansible.OpValidate, "several groups have the kind %s; give one of these as its API version: %s",
			sought.Kind, phrase.List(lists.Map(found, Kind.APIVersion)))
	}
	unknown := unknownKind(sought, served)
	down := lists.First(apis, func(api API) bool { return api.Down != nil && api.Version == version })
	if down.Down != nil && group == "" && !unknown.Misnamed() {
		return Kind{}, fmt.Errorf("cannot tell whether the cluster has the kind %s, since %s/%s does not answer: %w. "+
			"If the kind is another group's, give that group in its API version",
			phrase.Shorten(sought.Kind), down.Group, version, down.Down)
	}
	return Kind{}, unknown
}

// readRelated reads the APIs that may have a kind which is not where it was looked for first.
func (f *Finder) readRelated(ctx context.Context, sought Sought) ([]API, error) {
	switch group, _ := split(sought.APIVersion); {
	case sought.APIVersion == "v1":
		return f.readGroups(ctx, "")
	case strings.Contains(group, "."):
		return f.readGroups(ctx, group)
	}
	return f.All(ctx)
}

// within keeps the kinds of an API version.
func within(served []Kind, apiVersion string) []Kind {
	group, version := split(apiVersion)
	return lists.Keep(served, func(k Kind) bool { return k.Version == version && (group == "" || k.Group == group) })
}
