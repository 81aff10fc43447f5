package openstack_test

import (
	"net/http"
	"testing"

	"settle/pkg/ansible"
	"settle/pkg/openstack"
	"settle/pkg/web"
	"settle/tests/lab"
	"settle/tests/lab/openstacklab"
)

func TestTheClientCallsPlacement(t *testing.T) {
	t.Parallel()
	client, err := openstack.NewClient(&openstack.Connection{
		Cloud: map[string]any{"auth": map[string]any(nova(t).Auth())}, RegionName: openstacklab.Region,
	}, &ansible.Run{})
	lab.Must(t, err)
	request := openstack.Request{Service: openstack.Placement, Method: http.MethodGet, Path: "resource_classes/VCPU"}

	// Resource classes came with microversion 1.2.
	_, err = client.Read(t.Context(), request)
	equal(t, "the status in the oldest microversion", web.Status(err), http.StatusNotFound)
	request.Microversion = "1.2"
	reply, err := client.Read(t.Context(), request)
	lab.Must(t, err)
	equal(t, "the class", reply.Get("name").Str, "VCPU")

	request.Path = "resource_classes/CUSTOM_NONE"
	_, err = client.Read(t.Context(), request)
	equal(t, "the status of a missing class", web.Status(err), http.StatusNotFound)
	contains(t, err.Error(), "placement at http://127.0.0.1:", "No such resource class CUSTOM_NONE")
}
