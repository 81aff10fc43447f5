package vsphere

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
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
	path, namespace string
	header          soap.Header
	body            any
	// patient lifts the limit of an ordinary request, and leaves only that of the context.
	patient bool
}

func vimMessage(body any) message {
	return message{path: vim25.Path, namespace: "urn:vim25", body: body}
}

// Method is the API name of a request, such as ReconfigVM_Task.
func Method(request any) string {
	return reflect.Indirect(reflect.ValueOf(request)).Type().Name()
}

// MarshalXML writes the envelope's body.
func (m message) MarshalXML(encoder *xml.Encoder, body xml.StartElement) error {
	if err := encoder.EncodeToken(body); err != nil {
		return err
	}
	method := xml.StartElement{Name: xml.Name{Space: m.namespace, Local: Method(m.body)}}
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

// send makes one request, once, and decodes the method's return value.
func send[V any](ctx context.Context, c *Client, m message) (value V, err error) {
	body, err := m.encode()
	if err != nil {
		return value, err
	}
	if !m.patient {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, web.RequestTimeout)
		defer cancel()
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, "https://"+c.server+m.path, bytes.NewReader(body))
	if err != nil {
		return value, err
	}
	request.Header.Set("Content-Type", `text/xml; charset="utf-8"`)
	request.Header.Set("SOAPAction", m.namespace+"/"+vim25.Version)
	request.Header.Set("User-Agent", "settle.infra")
	runlog.From(ctx).Debug("calling", "method", Method(m.body))
	defer func() {
		_, isFault := errors.AsType[*Fault](err)
		c.lastSendFailed = err != nil && !isFault
		c.lostReply = c.lostReply || c.lastSendFailed && !web.NotApplied(err)
	}()
	response, err := c.http.Do(request)
	if err != nil {
		return value, web.Explain(err)
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return value, web.Explain(err)
	}
	return decode[V](c, response, reply)
}

func decode[V any](c *Client, response *http.Response, reply []byte) (value V, err error) {
	allowed, err := replaceForbidden(reply)
	if err != nil {
		return value, err
	}
	c.replacedText = c.replacedText || !bytes.Equal(allowed, reply)
	var envelope struct {
		XMLName xml.Name
		Body    struct {
			Fault    *soap.Fault `xml:"Fault"`
			Response *struct {
				Value V `xml:"returnval"`
			} `xml:",any"`
		}
	}
	decoder := xml.NewDecoder(bytes.NewReader(allowed))
	decoder.TypeFunc = types.TypeFunc()
	err = decoder.Decode(&envelope)
	switch body := envelope.Body; {
	case err == nil && body.Fault != nil:
		return value, c.fault(body.Fault.String, body.Fault.VimFault())
	case err == nil && body.Response != nil && response.StatusCode == http.StatusOK:
		return body.Response.Value, nil
	}
	unexpected := c.notTheAPI(response.StatusCode, response.Header)
	if isSOAP := envelope.XMLName.Local == "Envelope"; err != nil && (isSOAP || response.StatusCode == http.StatusOK) {
		return value, &undecodableError{c.server, unexpected, isSOAP, err}
	}
	return value, unexpected
}

// undecodableError is a reply that the decoder has refused. Its status alone says whether to try again.
type undecodableError struct {
	server string
	reply  *web.StatusError
	isSOAP bool
	reason error
}

func (e *undecodableError) Error() string {
	if e.isSOAP {
		return fmt.Sprintf("the reply of %s cannot be decoded: %v", e.server, e.reason)
	}
	return fmt.Sprintf("%v (%v)", e.reply, e.reason)
}

func (e *undecodableError) Unwrap() error { return e.reply }

// notTheAPI is the error of a reply such as a proxy's error page.
func (c *Client) notTheAPI(status int, header http.Header) *web.StatusError {
	text := fmt.Sprintf("%s answered HTTP %d %s instead of the vSphere API", c.server, status, http.StatusText(status))
	if status == http.StatusOK {
		text = c.server + " did not answer in the vSphere API's format; check hostname and port"
	}
	return web.NewStatusError(status, header, text)
}
