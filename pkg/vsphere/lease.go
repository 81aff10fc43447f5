package vsphere

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/clock"
	"settle/pkg/runlog"
	"settle/pkg/wait"
	"settle/pkg/web"
)

// importTaskID is the description id of the task that lasts as long as an import's lease.
const importTaskID = "ResourcePool.ImportVAppLRO"

// Product is the server's name, version and vendor.
func (c *Client) Product() (name, version, vendor string) {
	return c.content.About.Name, c.content.About.Version, c.content.About.Vendor
}

// ImportSpec has the server check an OVF descriptor, and turn it into a VM's configuration. It changes nothing.
func (c *Client) ImportSpec(ctx context.Context, descriptor string, pool, datastore Ref, params *types.OvfCreateImportSpecParams) (types.OvfCreateImportSpecResult, error) {
	return read[types.OvfCreateImportSpecResult](ctx, c, &types.CreateImportSpec{
		This: *c.content.OvfManager, OvfDescriptor: descriptor, ResourcePool: pool, Datastore: datastore, Cisp: params,
	})
}

// FaultOf words a fault that a reply holds as data.
func (c *Client) FaultOf(fault types.LocalizedMethodFault) error {
	return c.fault(fault.LocalizedMessage, fault.Fault)
}

// ImportOf is the recent task that imports a VM, or nil.
func (c *Client) ImportOf(ctx context.Context, vm *VM) (task *types.TaskInfo, err error) {
	if len(vm.RecentTask) == 0 {
		return nil, nil
	}
	err = c.retrieve(ctx, func(object types.ObjectContent) error {
		for _, property := range object.PropSet {
			if info, ok := property.Val.(types.TaskInfo); ok && info.DescriptionId == importTaskID {
				task = &info
			}
		}
		return nil
	}, types.PropertyFilterSpec{
		ObjectSet: startAt([]Ref{vm.Self}, hop("tasks", KindVM, "recentTask")), PropSet: []types.PropertySpec{properties("Task", "info")},
	})
	return task, err
}

// StartImport sends ImportVApp, once, and returns the lease. vSphere removes the VM if that is aborted or times out.
func (c *Client) StartImport(ctx context.Context, request *types.ImportVApp) (Ref, error) {
	// It is seen through even when the run is cancelled, since only its reply lets us abort the lease.
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	lease, err := write[Ref](ctx, c, vimMessage(request))
	return plain(lease), err
}

// LeaseStatus is what was seen of a lease.
type LeaseStatus struct {
	// State is empty if the server no longer knows the lease.
	State types.HttpNfcLeaseState
	// Info is set while it is ready, and Fault once it has failed.
	Info  types.HttpNfcLeaseInfo
	Fault error
}

// AwaitLease waits while vSphere makes the lease's VM.
func (c *Client) AwaitLease(ctx context.Context, lease Ref) (status LeaseStatus, err error) {
	var sighting wait.Sighting
	err = c.Watch(ctx, Fixed(Target{lease, []string{"state", "info", "error", "initializeProgress"}}), func(seen Seen) bool {
		status.State, _ = seen[lease]["state"].(types.HttpNfcLeaseState)
		status.Info, _ = seen[lease]["info"].(types.HttpNfcLeaseInfo)
		if fault, failed := seen[lease]["error"].(types.LocalizedMethodFault); failed {
			status.Fault = c.FaultOf(fault)
		}
		if status.State != types.HttpNfcLeaseStateInitializing {
			return true
		}
		percent, _ := seen[lease]["initializeProgress"].(int32)
		sighting.Note(fmt.Sprintf("vSphere is making the VM, at %d%%", percent))
		runlog.State(ctx, sighting.State)
		return false
	})
	if silent, ok := errors.AsType[*UnreachableError](err); ok {
		silent.Sighting = sighting
	}
	if IsGone(err) {
		return LeaseStatus{}, nil
	}
	return status, err
}

// CallAgain makes a call that does no harm if it arrives twice, such as one that renews or ends a lease. It repeats it after a passing fault.
func (c *Client) CallAgain(ctx context.Context, request any) error {
	_, err := read[struct{}](ctx, c, request)
	return err
}

// UploadToLease sends one of an import's files to the host that the lease names. create is the file item's flag of that name.
// It uses nothing of the client that a call changes, so a lease can be renewed meanwhile.
func (c *Client) UploadToLease(ctx context.Context, device types.HttpNfcLeaseDeviceUrl, create bool, content Upload) error {
	address, err := url.Parse(device.Url)
	if err != nil {
		return fmt.Errorf("the lease has no usable address for %s", device.ImportKey)
	}
	transport := c.transport.Clone()
	defer transport.CloseIdleConnections()
	if address.Hostname() == "*" {
		host, port, _ := net.SplitHostPort(c.server)
		address.Host = net.JoinHostPort(host, cmp.Or(address.Port(), port))
	}
	trustHost(transport.TLSClientConfig, address.Hostname(), device)
	method, header := http.MethodPost, http.Header{"Content-Type": {"application/x-vnd.vmware-streamVmdk"}}
	if create {
		method, header = http.MethodPut, http.Header{"Content-Type": {"application/octet-stream"}, "Overwrite": {"t"}}
	}
	client := web.NewClient(runlog.Transport(transport))
	return web.ResendWrite(ctx, web.TurnedAway, func() error { return content.send(ctx, client, method, address.String(), header) })
}

// vouchesFor reports whether a lease gives that certificate for its host: by a thumbprint, or since vSphere 9 as a whole.
func vouchesFor(device types.HttpNfcLeaseDeviceUrl, certificate []byte) bool {
	for block, rest := pem.Decode([]byte(device.SslCertificate)); block != nil; block, rest = pem.Decode(rest) {
		if bytes.Equal(block.Bytes, certificate) {
			return true
		}
	}
	thumbprint := strings.ToLower(strings.ReplaceAll(device.SslThumbprint, ":", ""))
	return thumbprint == fmt.Sprintf("%x", sha1.Sum(certificate)) || thumbprint == fmt.Sprintf("%x", sha256.Sum256(certificate))
}

// trustHost also accepts the certificate that vCenter vouches for. Few hosts have one from the authority of vCenter's own.
func trustHost(config *tls.Config, host string, device types.HttpNfcLeaseDeviceUrl) {
	if config.InsecureSkipVerify || device.SslThumbprint+device.SslCertificate == "" {
		return
	}
	config.InsecureSkipVerify = true
	config.VerifyConnection = func(state tls.ConnectionState) error {
		leaf := state.PeerCertificates[0]
		if vouchesFor(device, leaf.Raw) {
			return nil
		}
		options := x509.VerifyOptions{DNSName: host, Roots: config.RootCAs, Intermediates: x509.NewCertPool()}
		for _, intermediate := range state.PeerCertificates[1:] {
			options.Intermediates.AddCert(intermediate)
		}
		if _, err := leaf.Verify(options); err != nil {
			return &tls.CertificateVerificationError{UnverifiedCertificates: state.PeerCertificates, Err: err}
		}
		return nil
	}
}
