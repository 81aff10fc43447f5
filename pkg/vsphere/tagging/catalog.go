// Package tagging reads and changes vCenter's categories and tags, and which objects have them.
//
// It uses govmomi's types over the client's own requests. govmomi's client cannot clear a description, and drops
// the reason of most refusals.
package tagging

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/vmware/govmomi/vapi/tags"

	"settle/pkg/lists"
	"settle/pkg/vsphere"
)

// Service is the part of the API that holds categories, or tags.
type Service string

// The services.
const (
	CategoryService Service = "/com/vmware/cis/tagging/category"
	TagService      Service = "/com/vmware/cis/tagging/tag"
)

func (service Service) pathOf(id string) string { return string(service) + "/id:" + url.PathEscape(id) }

// The cardinalities of a category.
const (
	Single   = "SINGLE"
	Multiple = "MULTIPLE"
)

// Category is a group of tags.
type Category = tags.Category

// Tag is a tag with its category.
type Tag struct {
	ID, Name, Description string
	Category              *Category
}

// String is the tag as a task names it.
func (t *Tag) String() string { return t.Category.Name + ":" + t.Name }

// Detail is a tag as community.vmware's modules return it.
type Detail struct {
	ID           string `json:"id" doc:"The tag's id."`
	Name         string `json:"name" doc:"Its name."`
	Description  string `json:"description" doc:"Its description."`
	CategoryID   string `json:"category_id" doc:"Its category's id."`
	CategoryName string `json:"category_name" doc:"Its category's name."`
}

// Details gives tags for a result. It is never nil.
func Details(all []*Tag) []Detail {
	details := make([]Detail, len(all))
	for i, tag := range all {
		details[i] = Detail{tag.ID, tag.Name, tag.Description, tag.Category.ID, tag.Category.Name}
	}
	return details
}

// Catalog is every category and tag that the user may read.
type Catalog struct {
	Categories []Category
	// Tags are in the order of their categories' names, and then of their own.
	Tags []*Tag
	byID map[string]*Tag
}

// NewCatalog joins tags to their categories. A category that the user may not read has its id for a name.
func NewCatalog(categories []Category, all []tags.Tag) *Catalog {
	catalog := &Catalog{Categories: categories, byID: make(map[string]*Tag, len(all))}
	categoryByID := make(map[string]*Category, len(categories))
	for i := range categories {
		categoryByID[categories[i].ID] = &categories[i]
	}
	for _, read := range all {
		category := cmp.Or(categoryByID[read.CategoryID], &Category{ID: read.CategoryID, Name: read.CategoryID})
		tag := &Tag{read.ID, read.Name, read.Description, category}
		catalog.Tags, catalog.byID[tag.ID] = append(catalog.Tags, tag), tag
	}
	slices.SortFunc(catalog.Tags, byName)
	return catalog
}

func byName(a, b *Tag) int {
	return cmp.Or(cmp.Compare(a.Category.Name, b.Category.Name), cmp.Compare(a.Name, b.Name))
}

// withIDs leaves out a tag that has been made or deleted since the other read.
func (c *Catalog) withIDs(ids []string) (found []*Tag) {
	for _, id := range ids {
		if tag := c.byID[id]; tag != nil {
			found = append(found, tag)
		}
	}
	slices.SortFunc(found, byName)
	return found
}

// ReadCatalog reads it in two requests.
func ReadCatalog(ctx context.Context, s *vsphere.Session) (*Catalog, error) {
	categories, err := readAll[Category](ctx, s, CategoryService, "categories")
	if err != nil {
		return nil, err
	}
	all, err := readAll[tags.Tag](ctx, s, TagService, "tags")
	return NewCatalog(categories, all), err
}

// ReadCategories reads a catalog without its tags, in one request.
func ReadCategories(ctx context.Context, s *vsphere.Session) (*Catalog, error) {
	categories, err := readAll[Category](ctx, s, CategoryService, "categories")
	return NewCatalog(categories, nil), err
}

// readAll asks vCenter's batch service. That is not in the API reference, so where it is refused, the documented
// calls are used, which take one request for each item.
func readAll[V any](ctx context.Context, s *vsphere.Session, service Service, plural string) (all []V, err error) {
	batch := vsphere.RESTRequest{Method: http.MethodPost, Path: "/com/vmware/cis/tagging/batch?~action=get-all-" + plural}
	offered, err := s.TryREST(ctx, batch, &all)
	// A null is no list, not even an empty one.
	if err == nil && (!offered || all == nil) {
		all, err = readOneByOne[V](ctx, s, service)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the %s: %w", plural, err)
	}
	return all, nil
}

func readOneByOne[V any](ctx context.Context, s *vsphere.Session, service Service) ([]V, error) {
	var ids []string
	if err := s.ReadREST(ctx, vsphere.RESTRequest{Method: http.MethodGet, Path: string(service)}, &ids); err != nil {
		return nil, err
	}
	return vsphere.ReadEachREST[V](ctx, s, lists.Map(ids, service.pathOf))
}

// CategoryNamed is the category of that name, or nil.
func (c *Catalog) CategoryNamed(name string) *Category {
	if at := slices.IndexFunc(c.Categories, func(category Category) bool { return category.Name == name }); at >= 0 {
		return &c.Categories[at]
	}
	return nil
}
