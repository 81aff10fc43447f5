package vsphere

import (
	"context"
	"reflect"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"

	"settle/pkg/ansible"
)

// Reads is for those of govmomi's methods and objects that change nothing, as in object.NewFolder(s.Reads(), ref).
func (s *Session) Reads() *vim25.Client {
	return &vim25.Client{ServiceContent: s.Content, RoundTripper: roundTripper{s, s.Reading}}
}

// Writes is for the others. It sends each call as Write does.
func (s *Session) Writes() *vim25.Client {
	return &vim25.Client{ServiceContent: s.Content, RoundTripper: roundTripper{s, func(ctx context.Context, work func() error) error {
		return ansible.RefusedIfCertain(s.Writing(ctx, work))
	}}}
}

// roundTripper is a soap.RoundTripper whose errors are this package's.
type roundTripper struct {
	session *Session
	try     func(ctx context.Context, work func() error) error
}

// RoundTrip takes two of govmomi's bodies, each a struct with the members Req and Res.
func (r roundTripper) RoundTrip(ctx context.Context, request, response soap.HasFault) error {
	m := vimMessage(reflect.ValueOf(request).Elem().FieldByName("Req").Interface())
	into := reflect.ValueOf(response).Elem().FieldByName("Res")
	return r.try(ctx, func() error {
		// The decoder appends to lists, so each try starts afresh.
		into.Set(reflect.New(into.Type().Elem()))
		return r.session.exchange(ctx, m, into.Interface())
	})
}
