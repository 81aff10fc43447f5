package strict_test

import (
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func TestTaggingRules(t *testing.T) {
	s := vcenter(t)
	fixture, vm := s.Tagging(t), s.web.Reference()
	env := fixture.AddCategory(tags.Category{Name: "env", Cardinality: "SINGLE"}, "prod", "dev")
	rack := fixture.AddCategory(tags.Category{Name: "rack", Cardinality: "MULTIPLE", AssociableTypes: []string{"urn:vim25:HostSystem"}}, "a1")
	login := func(grants ...grant) *tags.Manager {
		client := rest.NewClient(s.as(grants...).client.Client)
		lab.Must(t, client.Login(ctx, url.UserPassword("limited", vspherelab.Password)))
		return tags.NewManager(client)
	}
	refused := func(err error, phrase string) {
		t.Helper()
		if !strings.Contains(fmt.Sprint(err), phrase) {
			t.Errorf("got %v, want %q", err, phrase)
		}
	}
	const prefix = "InventoryService.Tagging."

	if seen, err := login(grant{On: web}).ListTags(ctx); err != nil || len(seen) > 0 {
		t.Errorf("a user with no global permission sees %v: %v", seen, err)
	}
	user := login(grant{On: "/", Privileges: []string{prefix + "AttachTag"}})
	refused(user.AttachMultipleTagsToObject(ctx, []string{env["prod"]}, vm), "Permission")
	refused(user.DeleteTag(ctx, &tags.Tag{ID: env["prod"]}), "403")

	user = login(grant{On: "/", Privileges: []string{prefix + "AttachTag", prefix + "ObjectAttachable", prefix + "CreateTag", prefix + "EditCategory", prefix + "EditTag"}})
	refused(user.AttachMultipleTagsToObject(ctx, []string{env["prod"], env["dev"]}, vm), "cardinality")
	refused(user.AttachMultipleTagsToObject(ctx, []string{rack["a1"]}, vm), "associable types")
	refused(user.AttachMultipleTagsToObject(ctx, []string{env["prod"]}, vspherelab.Ref{Type: "VirtualMachine", Value: "vm-999"}), "403")
	if got := fixture.On(vm); got != "env:prod" {
		t.Errorf("the VM has %s", got)
	}
	_, err := user.CreateTag(ctx, &tags.Tag{Name: "stray", CategoryID: "urn:missing"})
	refused(err, "404")
	category, err := user.GetCategory(ctx, "rack")
	lab.Must(t, err)
	refused(user.UpdateCategory(ctx, &tags.Category{ID: category.ID, Name: "env"}), "already_exists")

	clearing := map[string]any{"update_spec": map[string]string{"description": ""}}
	lab.Must(t, user.Do(ctx, user.Resource("/com/vmware/cis/tagging/tag").WithID(env["dev"]).Request(http.MethodPatch, clearing), nil))
	if got := fixture.Describe(); !strings.Contains(got, `env:dev ""`) {
		t.Errorf("the description stays: %s", got)
	}
}
