package vsphere

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"github.com/vmware/govmomi/vapi/rest"

	"settle/pkg/ansible"
	"settle/pkg/lists"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

// RESTRequest is one call of vCenter's Automation API.
type RESTRequest struct {
	// Path is what follows /rest, with its query.
	Method, Path string
	// Body is sent as JSON, unless it is nil.
	Body any
}

// ReadREST makes a call that changes nothing, and decodes its value. The first call logs in to the Automation API.
func (s *Session) ReadREST(ctx context.Context, request RESTRequest, value any) error {
	return s.readREST(ctx, web.Transient, request, value)
}

// TryREST is ReadREST for a call that has a substitute. offered is false if the server gives any answer but the value
// or a 401. The call is repeated only if it got no answer, or was told to slow down.
func (s *Session) TryREST(ctx context.Context, request RESTRequest, value any) (offered bool, err error) {
	refused := func(err error) bool { return !web.HasStatus(err, 0, http.StatusUnauthorized) }
	err = s.readREST(ctx, func(err error) bool { return web.Transient(err) && (!refused(err) || web.TurnedAway(err)) }, request, value)
	if refused(err) {
		runlog.From(ctx).Info("the call is refused, so another is used", "path", request.Path, "error", err)
		return false, nil
	}
	return err == nil, err
}

func (s *Session) readREST(ctx context.Context, worthRetrying func(error) bool, request RESTRequest, value any) error {
	return web.RetryRead(ctx, worthRetrying, func() error {
		return s.inRESTSession(ctx, func() error { return s.sendREST(ctx, request, value) })
	})
}

// WriteREST sends a request again only when it certainly did not arrive, and marks a definite "no" for the ledger.
// value is nil for a call that returns nothing.
func (s *Session) WriteREST(ctx context.Context, request RESTRequest, value any) error {
	return ansible.RefusedIfCertain(web.ResendWrite(ctx, web.TurnedAway, func() error {
		return s.inRESTSession(ctx, func() error { return s.sendREST(ctx, request, value) })
	}))
}

// readsAtOnce is how many requests ReadEachREST has under way.
const readsAtOnce = 8

// ReadEachREST gets the value at each path, several at a time. It leaves out those that do not exist.
func ReadEachREST[V any](ctx context.Context, s *Session, paths []string) ([]V, error) {
	values, answered := make([]*V, len(paths)), make([]bool, len(paths))
	readShare := func(first int) error {
		for i := first; i < len(paths); i += readsAtOnce {
			if answered[i] {
				continue
			}
			err := s.sendREST(ctx, RESTRequest{Method: http.MethodGet, Path: paths[i]}, &values[i])
			if err != nil && !web.HasStatus(err, http.StatusNotFound) {
				return err
			}
			answered[i] = true
		}
		return nil
	}
	err := web.RetryRead(ctx, web.Transient, func() error {
		return s.inRESTSession(ctx, func() error {
			var readers sync.WaitGroup
			failures := make([]error, readsAtOnce)
			for first := range readsAtOnce {
				readers.Go(func() { failures[first] = readShare(first) })
			}
			readers.Wait()
			return cmp.Or(failures...)
		})
	})
	var found []V
	for _, value := range values {
		if value != nil {
			found = append(found, *value)
		}
	}
	return found, err
}

// sendREST makes one request, once. It changes nothing in the session, so several may run at a time.
func (s *Session) sendREST(ctx context.Context, call RESTRequest, value any) error {
	var body []byte
	if call.Body != nil {
		var err error
		if body, err = json.Marshal(call.Body); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, web.RequestTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, call.Method, "https://"+s.Server+rest.Path+call.Path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	s.authenticateREST(request)
	response, reply, err := s.fetch(request)
	if err != nil {
		return err
	}
	return s.decodeREST(response, reply, value)
}

func (s *Session) decodeREST(response *http.Response, reply []byte, value any) error {
	var envelope struct {
		Type  string
		Value json.RawMessage
	}
	succeeded, isJSON := response.StatusCode/100 == 2, json.Unmarshal(reply, &envelope) == nil
	switch {
	case succeeded && value == nil && (isJSON || len(reply) == 0):
		return nil
	case succeeded && value != nil && json.Unmarshal(envelope.Value, value) == nil:
		return nil
	case succeeded || envelope.Type == "":
		return s.notTheAPI(response.StatusCode, response.Header)
	}
	var detail struct{ Messages []rest.LocalizableMessage }
	_ = json.Unmarshal(envelope.Value, &detail) // The kind is enough of a reason.
	sentences := lists.Map(detail.Messages, func(message rest.LocalizableMessage) string { return strings.TrimRight(message.DefaultMessage, ". ") })
	kind := envelope.Type[strings.LastIndex(envelope.Type, ".")+1:]
	text := fmt.Sprintf("%s (%s)", cmp.Or(strings.Join(sentences, "; "), "vCenter refused the request"), kind)
	refusal := web.NewStatusError(response.StatusCode, response.Header, text)
	refusal.Reason = kind
	return refusal
}
