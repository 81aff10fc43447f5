package vspherelab

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vapi/rest"
	"github.com/vmware/govmomi/vapi/tags"
	"github.com/vmware/govmomi/vim25/mo"

	"settle/tests/lab"
)

// Tagging fills and reads the server's tags through govmomi's own client. Its calls are never recorded.
type Tagging struct {
	*tags.Manager
	t lab.T
}

// Tagging logs in to the Automation API as the lab's own user.
func (s *Server) Tagging(t lab.T) Tagging {
	t.Helper()
	client := rest.NewClient(s.Login(t, fixtureUser).Client)
	lab.Must(t, client.Login(context.Background(), url.UserPassword(fixtureUser, Password)))
	return Tagging{tags.NewManager(client), t}
}

// AddCategory adds a category whose cardinality is SINGLE or MULTIPLE, and its tags. It returns their ids by name.
func (g Tagging) AddCategory(category tags.Category, tagNames ...string) map[string]string {
	g.t.Helper()
	categoryID, err := g.CreateCategory(context.Background(), &category)
	lab.Must(g.t, err)
	ids := map[string]string{}
	for _, name := range tagNames {
		ids[name], err = g.CreateTag(context.Background(), &tags.Tag{Name: name, Description: "About " + name, CategoryID: categoryID})
		lab.Must(g.t, err)
	}
	return ids
}

// Attach gives a tag to objects, whatever its category allows.
func (g Tagging) Attach(tagID string, objects ...Ref) {
	g.t.Helper()
	references := make([]mo.Reference, len(objects))
	for i, object := range objects {
		references[i] = object
	}
	lab.Must(g.t, g.AttachTagToMultipleObjects(context.Background(), tagID, references))
}

// On lists an object's tags as category:tag, in order and with spaces between.
func (g Tagging) On(object Ref) string {
	g.t.Helper()
	attached, err := g.GetAttachedTags(context.Background(), object)
	lab.Must(g.t, err)
	var names []string
	for _, tag := range attached {
		category, err := g.GetCategory(context.Background(), tag.CategoryID)
		lab.Must(g.t, err)
		names = append(names, category.Name+":"+tag.Name)
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

// Describe gives each category and its tags, a line each, in order.
func (g Tagging) Describe() string {
	g.t.Helper()
	categories, err := g.GetCategories(context.Background())
	lab.Must(g.t, err)
	var lines []string
	for _, category := range categories {
		lines = append(lines, fmt.Sprintf("%s %q %s %v", category.Name, category.Description, category.Cardinality, category.AssociableTypes))
		members, err := g.GetTagsForCategory(context.Background(), category.ID)
		lab.Must(g.t, err)
		for _, tag := range members {
			lines = append(lines, fmt.Sprintf("%s:%s %q", category.Name, tag.Name, tag.Description))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n")
}
