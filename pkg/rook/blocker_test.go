package rook

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"testing"

	"settle/pkg/ceph"
	"settle/pkg/web"
)

func TestClassify(t *testing.T) {
	for _, c := range []struct {
		name string
		err  error
		// cause is "" for an error that ends the wait.
		cause string
	}{
		{name: "a dropped connection", err: io.ErrUnexpectedEOF, cause: "unreachable"},
		{name: "no answer in time", err: context.DeadlineExceeded, cause: "unreachable"},
		{name: "the kubelet is away", err: &web.StatusError{Code: 500}, cause: "unreachable"},
		{name: "the toolbox is being replaced", err: podAwayError{&web.StatusError{Code: 404}}, cause: "unreachable"},
		{name: "the monitors are away", err: &ceph.CommandError{ExitCode: 1, Stderr: "[errno 110] RADOS timed out"}, cause: "unreachable"},
		{name: "the command was killed", err: &ceph.CommandError{ExitCode: 137}, cause: "unreachable"},
		{name: "Ceph refuses the key", err: &ceph.CommandError{ExitCode: 1, Stderr: "[errno 13] RADOS permission denied (error connecting to the cluster)"}},
		{name: "the key lacks a capability", err: &ceph.CommandError{ExitCode: 13}},
		{name: "no ceph in the pod", err: &ceph.CommandError{ExitCode: 127}},
		{name: "another Ceph", err: ceph.ErrWrongCluster},
		{name: "an untrusted certificate", err: &tls.CertificateVerificationError{Err: errors.New("expired")}},
		{name: "a revoked right", err: &web.StatusError{Code: 403}},
		{name: "the resource is not served", err: &web.StatusError{Code: 404}},
		{name: "anything else", err: errors.New("the credential plugin failed")},
	} {
		t.Run(c.name, func(t *testing.T) {
			blocker, err := new(Outages).Classify(c.err)
			if c.cause == "" && (blocker != nil || !errors.Is(err, c.err)) || c.cause != "" && (err != nil || blocker.Cause != c.cause) {
				t.Errorf("it gives %+v, %v", blocker, err)
			}
		})
	}
}

func TestClassifyOutlastsTheRefusalsOfARestartedServer(t *testing.T) {
	var outages Outages
	denied := &web.StatusError{Code: 403}
	if !outages.Curable(&ceph.CommandError{ExitCode: 1}) || outages.Curable(denied) {
		t.Error("an outage of Ceph excuses a 403")
	}
	if !outages.Curable(io.EOF) || !outages.Curable(denied) {
		t.Error("an outage of the API server does not excuse a 403")
	}
}
