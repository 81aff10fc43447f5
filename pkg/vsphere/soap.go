package vsphere

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"reflect"

	"github.com/vmware/govmomi/vim25"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
	"github.com/vmware/govmomi/vim25/xml"

	"settle/pkg/runlog"
	"settle/pkg/web"
)

// Blank stands for an empty string that must be sent. vSphere takes a missing element as "leave it alone"
// and an empty one as "clear it", and govmomi's types can only say the first. It is a Unicode noncharacter.
const Blank = "\ufdd0"

// message is one SOAP request. Its method is the name of the body's type.
type message struct {
	Service
	header soap.Header
	body   any
	// patient lifts the limit of an ordinary request, and leaves only that of the context.
	patient bool
}

func vimMessage(body any) message {
	return message{Service: Service{vim25.Path, "urn:vim25"}, body: body}
}

// TypeName is the API's name for a request or a fault, such as ReconfigVM_Task.
func TypeName(value any) string {
	return reflect.Indirect(reflect.ValueOf(value)).Type().Name()
}

// MarshalXML writes the envelope's body.
func (m message) MarshalXML(encoder *xml.Encoder, body xml.StartElement) error {
	if err := encoder.EncodeToken(body); err != nil {
		return err
	}
	method := xml.StartElement{Name: xml.Name{Space: m.Namespace, Local: TypeName(m.body)}}
	if err := encoder.EncodeElement(m.body, method); err != nil {
		return err
	}
	return encoder.EncodeToken(body.End())
}

func (m message) encode() ([]byte, error) {
	envelope := soap.Envelope{Body: m}
	if m.header != (soap.Header{}) {
		envelope.Header = &m.header
	}
	encoded, err := xml.Marshal(envelope)
	return append([]byte(xml.Header), bytes.ReplaceAll(encoded, []byte(">"+Blank+"<"), []byte("><"))...), err
}

// Service is a SOAP API that the server has beside vim25, such as that of storage policies.
type Service struct{ Path, Namespace string }

// SendTo makes one request to such a service, once. It is for use within Reading or Writing.
func SendTo[V any](ctx context.Context, s *Session, service Service, request any) (V, error) {
	m := message{Service: service, body: request}
	for _, cookie := range s.cookies.Cookies(&url.URL{Scheme: "https", Host: s.Server, Path: vim25.Path}) {
		if cookie.Name == soap.SessionCookieName {
			m.header.Cookie = &soap.HeaderElement{Value: cookie.Value}
		}
	}
	return send[V](ctx, s, m)
}

// returned is the response of any method.
type returned[V any] struct {
	Value V `xml:"returnval"`
}

// send makes one request, once, and gives the method's return value.
func send[V any](ctx context.Context, s *Session, m message) (value V, err error) {
	var response returned[V]
	if err := s.exchange(ctx, m, &response); err != nil {
		return value, err
	}
	return response.Value, nil
}

// exchange makes one request, once, and decodes the method's response.
func (s *Session) exchange(ctx context.Context, m message, into any) (err error) {
	body, err := m.encode()
	if err != nil {
		return err
	}
	if !m.patient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, web.RequestTimeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+s.Server+m.Path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", `text/xml; charset="utf-8"`)
	request.Header.Set("SOAPAction", m.Namespace+"/"+vim25.Version)
	runlog.From(ctx).Debug("calling", "method", TypeName(m.body))
	defer func() {
		_, isFault := errors.AsType[*Fault](err)
		s.lastSendFailed = err != nil && !isFault
		s.lostReply = s.lostReply || s.lastSendFailed && !web.NotApplied(err)
	}()
	response, reply, err := s.fetch(request)
	if err != nil {
		return err
	}
	return s.decode(response, reply, into)
}

// responseElement decodes an element of any name into a value.
type responseElement struct {
	into any
	seen bool
}

// UnmarshalXML makes it an xml.Unmarshaler.
func (r *responseElement) UnmarshalXML(decoder *xml.Decoder, start xml.StartElement) error {
	r.seen = true
	return decoder.DecodeElement(r.into, &start)
}

func (s *Session) decode(response *http.Response, reply []byte, into any) error {
	if hasForbidden(reply) {
		reply, s.replacedText = replaceForbidden(reply), true
	}
	var envelope struct {
		XMLName xml.Name
		Body    struct {
			Fault    *soap.Fault     `xml:"Fault"`
			Response responseElement `xml:",any"`
		}
	}
	envelope.Body.Response.into = into
	decoder := xml.NewDecoder(bytes.NewReader(reply))
	decoder.TypeFunc = types.TypeFunc()
	err := decoder.Decode(&envelope)
	switch body := envelope.Body; {
	case err == nil && body.Fault != nil:
		return s.soapFault(body.Fault)
	case err == nil && body.Response.seen && response.StatusCode == http.StatusOK:
		return nil
	}
	// Whatever the decoder says, the status alone decides whether to try again.
	unexpected := s.notTheAPI(response.StatusCode, response.Header)
	if err != nil && envelope.XMLName.Local == "Envelope" {
		unexpected.Message = fmt.Sprintf("the reply of %s cannot be decoded: %v", s.Server, err)
	} else if err != nil && response.StatusCode == http.StatusOK {
		unexpected.Message += fmt.Sprintf(" (%v)", err)
	}
	return unexpected
}

// notTheAPI is the error of a reply such as a proxy's error page.
func (s *Session) notTheAPI(status int, header http.Header) *web.StatusError {
	text := fmt.Sprintf("%s answered HTTP %d %s instead of the vSphere API", s.Server, status, http.StatusText(status))
	if status == http.StatusOK {
		text = s.Server + " did not answer in the vSphere API's format; check hostname and port"
	}
	return web.NewStatusError(status, header, text)
}

// tell is send for a method whose return value is of no use.
func (s *Session) tell(ctx context.Context, request any) error {
	return s.exchange(ctx, vimMessage(request), &struct{}{})
}
