package strict

import (
	"bytes"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"net/url"
	"path"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/types"

	vapi "github.com/vmware/govmomi/vapi/simulator"
)

// RESTMethod names a request to the Automation API in the style of the SOAP methods, so that Writes can judge it.
// It is empty for any other request.
func RESTMethod(method string, address *url.URL) string {
	service, isREST := strings.CutPrefix(address.Path, rest.Path+"/com/vmware/cis/")
	if !isREST {
		return ""
	}
	service, _, _ = strings.Cut(strings.TrimPrefix(service, "tagging/"), "/")
	if service == "session" {
		return map[string]string{http.MethodPost: "LoginREST", http.MethodDelete: "LogoutREST"}[method]
	}
	var name string
	for word := range strings.SplitSeq(address.Query().Get("~action"), "-") {
		name += fieldName(strings.Replace(word, "list", "get", 1))
	}
	if name != "" {
		return name
	}
	verbs := map[string]string{http.MethodGet: "Get", http.MethodPost: "Create", http.MethodPatch: "Update", http.MethodDelete: "Delete"}
	return verbs[method] + fieldName(service)
}

// tagService is govmomi's simulator of the Automation API, and its data.
type tagService struct {
	// mu lets one request in at a time.
	mu         sync.Mutex
	simulator  tagSimulator
	categories map[string]*tags.Category
	tags       map[string]*tags.Tag
	sessions   map[string]*rest.Session
	// batchStatus is what the batch service answers in place of a list, unless it is 0.
	batchStatus int
}

type tagSimulator interface {
	http.Handler
	AttachedTags(Ref) ([]string, types.BaseMethodFault)
	AttachTag(Ref, string) types.BaseMethodFault
	DetachTag(Ref, string) types.BaseMethodFault
}

// ServeREST puts the rules of tagging before the simulator's Automation API. Other requests pass.
func (l *Layer) ServeREST(mux *http.ServeMux) http.Handler {
	found, _ := mux.Handler(httptest.NewRequest(http.MethodGet, rest.Path+"/", nil))
	simulator, isVCenter := found.(tagSimulator)
	if !isVCenter {
		return mux
	}
	field := func(name string) any { return reflect.ValueOf(simulator).Elem().FieldByName(name).Interface() }
	service := stateOf[tagService](l)
	service.simulator, service.sessions = simulator, field("Session").(map[string]*rest.Session)
	service.categories, service.tags = field("Category").(map[string]*tags.Category), field("Tag").(map[string]*tags.Tag)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if method := RESTMethod(r.Method, r.URL); method != "" {
			(&restCall{call: &call{Layer: l, method: method}, tagService: service, w: w, r: r}).serve()
		} else {
			mux.ServeHTTP(w, r)
		}
	})
}

func (l *Layer) withTagService(work func(*tagService)) {
	service := stateOf[tagService](l)
	service.mu.Lock()
	defer service.mu.Unlock()
	work(service)
}

// RefuseBatchService makes the server one that has only the documented tagging calls. The others get that status.
func (l *Layer) RefuseBatchService(status int) {
	l.withTagService(func(service *tagService) { service.batchStatus = status })
}

// RESTSessions counts the sessions of the Automation API that are not a fixture's.
func (l *Layer) RESTSessions() (count int) {
	l.withTagService(func(service *tagService) {
		for _, session := range service.sessions {
			if !l.user(session.User).Fixture {
				count++
			}
		}
	})
	return count
}

// ExpireRESTSessions ends those sessions.
func (l *Layer) ExpireRESTSessions() {
	l.withTagService(func(service *tagService) {
		maps.DeleteFunc(service.sessions, func(_ string, session *rest.Session) bool { return !l.user(session.User).Fixture })
	})
}

// restCall is one request to the Automation API.
type restCall struct {
	*call
	*tagService
	w    http.ResponseWriter
	r    *http.Request
	body restBody
}

// restBody has the parameters of all the calls that have rules.
type restBody struct {
	Create tags.Tag `json:"create_spec"`
	Update struct {
		Name        string
		Description *string
	} `json:"update_spec"`
	Object struct{ Type, ID string } `json:"object_id"`
	TagIDs []string                  `json:"tag_ids"`
}

const tagPrivilege = "InventoryService.Tagging."

// globalPrivileges are what each write needs on its tag or category. Those inherit from a global permission, for which
// the root folder stands here. API, each operation; the names are those of the vSphere security guide.
var globalPrivileges = map[string]string{
	"CreateCategory": "CreateCategory", "UpdateCategory": "EditCategory", "DeleteCategory": "DeleteCategory",
	"CreateTag": "CreateTag", "UpdateTag": "EditTag", "DeleteTag": "DeleteTag",
}

func (c *restCall) serve() {
	raw, _ := io.ReadAll(c.r.Body)
	c.r.Body = io.NopCloser(bytes.NewReader(raw))
	_ = json.Unmarshal(raw, &c.body) // The simulator refuses a body that it needs and cannot read.
	c.withTagService(func(*tagService) {
		if session := c.sessions[c.r.Header.Get("vmware-api-session-id")]; session != nil {
			c.user = c.Layer.user(session.User)
		}
	})
	var fault Fault
	if c.user != nil && !c.user.Fixture && Writes(c.method) {
		fault = c.config.Intercept(c.method, c.body)
	}
	c.withTagService(func(*tagService) { c.answer(fault) })
}

// answer takes only Fail from a fault, which refuses the call with that message.
func (c *restCall) answer(fault Fault) {
	privilege, needsOne := globalPrivileges[c.method]
	switch {
	case c.method == "LoginREST":
		c.simulator.ServeHTTP(c.w, c.r)
	case c.user == nil:
		c.refuse(http.StatusUnauthorized, "unauthenticated", "This method requires authentication.")
	case fault.Fail != "":
		c.refuse(http.StatusBadRequest, "error", fault.Fail)
	case needsOne && !c.holds(c.root, tagPrivilege+privilege), c.body.Object.ID != "" && !c.mayRead(c.object()):
		c.refuse(http.StatusForbidden, "unauthorized", "Permission to perform this operation was denied.")
	default:
		c.dispatch()
	}
}

func (c *restCall) dispatch() {
	id := strings.TrimPrefix(path.Base(c.r.URL.Path), "id:")
	isBatch := strings.HasPrefix(c.method, "GetAll")
	switch {
	case isBatch && c.batchStatus != 0:
		c.refuse(c.batchStatus, "error", http.StatusText(c.batchStatus))
	case strings.HasPrefix(c.method, "Get") && !c.holds(c.root, systemRead):
		// API, each list: it has only those tags and categories that the user may read.
		vapi.OK(c.w, []string{})
	case c.method == "GetAllCategories":
		// The batch service is not in the reference. VMware's generated Go bindings give its types, and Icinga's vSphere module its path.
		vapi.OK(c.w, slices.AppendSeq([]*tags.Category{}, maps.Values(c.categories)))
	case c.method == "GetAllTags":
		vapi.OK(c.w, slices.AppendSeq([]*tags.Tag{}, maps.Values(c.tags)))
	case c.method == "CreateTag" && c.categories[c.body.Create.CategoryID] == nil:
		// API, Tag.create.
		c.refuse(http.StatusNotFound, "not_found", "The category does not exist.")
	case c.method == "UpdateCategory" && c.nameIsTaken(id):
		// API, Category.update.
		c.refuse(http.StatusBadRequest, "already_exists", "A category of that name exists.")
	case c.method == "UpdateCategory" && c.categories[id] != nil && c.body.Update.Description != nil:
		// API, Category.UpdateSpec: only an unset description is left alone.
		c.categories[id].Description = *c.body.Update.Description
		c.simulator.ServeHTTP(c.w, c.r)
	case c.method == "UpdateTag" && c.tags[id] != nil && c.body.Update.Description != nil:
		// API, Tag.UpdateSpec: only an unset description is left alone. The simulator leaves an empty one too.
		c.tags[id].Description = *c.body.Update.Description
		c.simulator.ServeHTTP(c.w, c.r)
	case c.method == "AttachMultipleTagsToObject", c.method == "DetachMultipleTagsFromObject":
		c.changeEach(c.method == "AttachMultipleTagsToObject")
	default:
		c.simulator.ServeHTTP(c.w, c.r)
	}
}

func (c *restCall) refuse(status int, kind, message string) {
	c.w.WriteHeader(status)
	_ = json.NewEncoder(c.w).Encode(map[string]any{
		"type": "com.vmware.vapi.std.errors." + kind, "value": map[string]any{"messages": []rest.LocalizableMessage{{DefaultMessage: message}}},
	})
}

func (c *restCall) object() Ref { return Ref{Type: c.body.Object.Type, Value: c.body.Object.ID} }

// mayRead: an object that does not exist is refused like one that is hidden. govmomi, AttachMultipleTagsToObject.
func (c *restCall) mayRead(object Ref) bool {
	return c.registry.Get(object) != nil && c.holds(object, systemRead)
}

func (c *restCall) nameIsTaken(id string) bool {
	for _, other := range c.categories {
		if other.ID != id && other.Name == c.body.Update.Name {
			return true
		}
	}
	return false
}

// changeEach: a batch is not atomic, and reports its failures inside a reply of 200. API, TagAssociation.BatchResult.
func (c *restCall) changeEach(attach bool) {
	var failures tags.BatchErrors
	for _, id := range c.body.TagIDs {
		switch reason := c.whyNot(id, attach); {
		case reason != "":
			failures = append(failures, tags.BatchError{Type: "cis.tagging.error", Message: reason})
		case attach:
			c.simulator.AttachTag(c.object(), id)
		default:
			c.simulator.DetachTag(c.object(), id)
		}
	}
	vapi.OK(c.w, map[string]any{"success": len(failures) == 0, "error_messages": failures})
}

// whyNot: a tag must fit its category's cardinality and types. API, TagAssociation.attach. ObjectAttachable is from the security guide.
func (c *restCall) whyNot(id string, attach bool) string {
	tag := c.tags[id]
	switch {
	case tag == nil:
		return "Tagging object " + id + " not found"
	case !c.holds(c.root, tagPrivilege+"AttachTag") || !c.holds(c.object(), tagPrivilege+"ObjectAttachable"):
		return "Permission to perform this operation was denied"
	case !attach:
		return ""
	}
	category := c.categories[tag.CategoryID]
	fits := func(kind string) bool { return strings.TrimPrefix(kind, "urn:vim25:") == c.body.Object.Type }
	if len(category.AssociableTypes) > 0 && !slices.ContainsFunc(category.AssociableTypes, fits) {
		return "Tagging associable types violation"
	}
	attached, _ := c.simulator.AttachedTags(c.object())
	rival := func(other string) bool { return other != id && c.tags[other].CategoryID == category.ID }
	if category.Cardinality == "SINGLE" && slices.ContainsFunc(attached, rival) {
		return "Tagging cardinality violation"
	}
	return ""
}
