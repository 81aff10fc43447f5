package vmwaredeployovf

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/runlog"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/datastore"
	"settle/pkg/web"
)

// uploadToLease sends one of an import's files to the host that the lease names. create is the file item's flag of that name.
// It uses nothing of the session that a call changes, so a lease can be renewed meanwhile.
// govmomi's nfc package has no limit on a host that falls silent, and we must learn for the ledger what an abort has left.
func uploadToLease(ctx context.Context, s *vsphere.Session, device types.HttpNfcLeaseDeviceUrl, create bool, content datastore.Upload) error {
	address, err := url.Parse(device.Url)
	if err != nil {
		return fmt.Errorf("the lease has no usable address for %s", device.ImportKey)
	}
	transport := s.Transport.Clone()
	defer transport.CloseIdleConnections()
	if address.Hostname() == "*" {
		host, port, _ := net.SplitHostPort(s.Server)
		address.Host = net.JoinHostPort(host, cmp.Or(address.Port(), port))
	}
	trustHost(transport.TLSClientConfig, address.Hostname(), device)
	method, header := http.MethodPost, http.Header{"Content-Type": {"application/x-vnd.vmware-streamVmdk"}}
	if create {
		method, header = http.MethodPut, http.Header{"Content-Type": {"application/octet-stream"}, "Overwrite": {"t"}}
	}
	client := web.NewClient(runlog.Transport(transport))
	return web.ResendWrite(ctx, web.TurnedAway, func() error { return content.Send(ctx, client, method, address.String(), header) })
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
