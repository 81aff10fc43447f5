// Package guarded writes a JSON patch that the server applies only while the fields that it touches are as they were read.
// Unlike a resourceVersion, that guard holds while controllers write other fields, so a busy object cannot starve the write.
package guarded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"settle/pkg/ansible"
	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/pattern"
	"settle/pkg/plan"
	"settle/pkg/web"
)

// Patch is a JSON patch of the Writer's object. It does not use the Writer's Shows.
type Patch struct {
	kube.Writer
	Operations []jsontree.Tree
	// Also has the pointers of further fields on which the write rests, or which it changes in a roundabout way.
	Also []string
	// Pinned has the write fail, and ask for a new plan, if anything at all has changed since Before.
	Pinned bool
	// After is the object as the patch will leave it.
	After kube.Object
	// Read reads the object again. If it is gone, Read gives the zero Object.
	Read func(context.Context) (kube.Object, error)
}

// DryRun gives what the server would make of the object now.
func (p Patch) DryRun(ctx context.Context) (kube.Object, error) {
	return p.Client.DryRun(ctx, p.request(p.Operations))
}

// request leaves an unknown field to the server's warning.
func (p Patch) request(operations []jsontree.Tree) kube.Request {
	return kube.Request{
		Method: http.MethodPatch, Ref: p.Ref, Query: url.Values{"fieldManager": {"settle"}},
		ContentType: string(kube.JSONPatch), Body: operations,
	}
}

// Changes reports whether the patch itself makes After differ from Before, whatever others have written between the two.
func (p Patch) Changes() bool { return !p.agree(p.Before, p.After) }

// Write sends the patch once. A lost reply is judged by reading the object, and a failed guard asks for a new plan.
func (p Patch) Write() plan.Write {
	return plan.Write{
		Op: p.Op, Target: p.Ref.String(), Verify: p.verify, Recover: p.recover,
		Do: func(ctx context.Context) error {
			written, err := p.Client.Write(ctx, p.request(append(p.guards(), p.Operations...)))
			if err != nil {
				return err
			}
			if p.Keep(written); p.agree(written, p.Before) {
				return ansible.Refused(plan.ErrUnneeded)
			}
			return nil
		},
	}
}

func (p Patch) verify(ctx context.Context) (ansible.Effect, error) {
	now, err := p.Read(ctx)
	switch {
	case err != nil || p.agree(now, p.Before):
		return ansible.NoEffect, err
	case p.agree(now, p.After):
		p.Keep(now)
		return ansible.FullEffect, nil
	case !now.Exists() && p.After.Terminating() && len(p.After.Get("metadata.finalizers").Array()) == 0:
		p.Keep(p.After)
		return ansible.FullEffect, nil
	}
	return ansible.NoEffect, errors.New("someone else has changed it meanwhile")
}

func (p Patch) recover(ctx context.Context, err error) error {
	// The server does not say which operation has failed.
	if web.Status(err) == http.StatusUnprocessableEntity {
		if now, readErr := p.Read(ctx); readErr == nil && !p.agree(now, p.Before) {
			return plan.Conflict(fmt.Errorf("others keep changing the same fields of %s", p.Subject))
		}
	}
	return p.Explain(err)
}

// field is a part of the object that the patch touches.
type field struct {
	keys []string
	// appended says that the patch only adds to the end of this list, which is a change whatever the list holds.
	appended bool
}

func (f field) in(object kube.Object) gjson.Result {
	value := object.Result
	for _, key := range f.keys {
		value = member(value, key)
	}
	return value
}

func (p Patch) agree(a, b kube.Object) bool {
	return !slices.ContainsFunc(p.fields(), func(f field) bool { return f.in(a).Raw != f.in(b).Raw })
}

func (p Patch) fields() (fields []field) {
	seen := map[string]bool{}
	add := func(pointer string, adds bool) {
		// Past a list an index may come to mean another item, and past a missing key the server can test nothing.
		keys, value, depth := Keys(pointer), p.Before.Result, 0
		for ; depth < len(keys) && value.IsObject(); depth++ {
			value = member(value, keys[depth])
		}
		found := field{keys[:depth], adds && value.IsArray() && slices.Equal(keys[depth:], []string{"-"})}
		if id := fmt.Sprintf("%q %t", found.keys, found.appended); !seen[id] {
			seen[id], fields = true, append(fields, found)
		}
	}
	for _, pointer := range append([]string{"/metadata/uid"}, p.Also...) {
		add(pointer, false)
	}
	for _, operation := range p.Operations {
		for _, key := range []string{"path", "from"} {
			if pointer, given := operation[key].(string); given && operation["op"] != "test" {
				add(pointer, operation["op"] == "add")
			}
		}
	}
	return fields
}

var nullItem = pattern.Lazy(`[\[,]null`)

func (p Patch) guards() (guards []jsontree.Tree) {
	for _, f := range p.fields() {
		if f.appended {
			continue
		}
		// The server's test crashes on a null in a list.
		if nullItem().MatchString(f.in(p.Before).Raw) {
			p.Pinned = true
			continue
		}
		// It takes null for a missing key.
		var value any
		if raw := f.in(p.Before).Raw; raw != "" {
			value = json.RawMessage(raw)
		}
		guards = append(guards, jsontree.Tree{"op": "test", "path": pointerOf(f.keys), "value": value})
	}
	if p.Pinned {
		guards = append(guards, jsontree.Tree{"op": "add", "path": "/metadata/resourceVersion", "value": p.Before.ResourceVersion()})
	}
	return guards
}

func member(object gjson.Result, key string) gjson.Result { return object.Get(gjson.Escape(key)) }

// Keys splits a JSON pointer.
func Keys(pointer string) []string {
	keys := strings.Split(pointer, "/")[1:]
	for i, key := range keys {
		keys[i] = strings.ReplaceAll(strings.ReplaceAll(key, "~1", "/"), "~0", "~")
	}
	return keys
}

func pointerOf(keys []string) string {
	var pointer strings.Builder
	for _, key := range keys {
		pointer.WriteString("/" + strings.ReplaceAll(strings.ReplaceAll(key, "~", "~0"), "/", "~1"))
	}
	return pointer.String()
}
