package kube_test

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"settle/tests/lab"
)

func TestPersistConfigSavesARefreshedToken(t *testing.T) {
	t.Parallel()
	cluster := sharedCluster(t)
	// The issuer is a stand-in. It hands out a service account's token, which the real API server accepts.
	fresh := cluster.User(t, `[{apiGroups: [""], resources: [persistentvolumeclaims], verbs: [get]}]`)
	issuer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"token_endpoint": "http://%s/token", "access_token": "a", "id_token": %q}`, r.Host, fresh)
	}))
	defer issuer.Close()
	expired := "e30." + base64.RawURLEncoding.EncodeToString([]byte(`{"exp": 1}`)) + ".x"
	path := lab.WriteFile(t, filepath.Join(t.TempDir(), "config"), asYAML(t, cluster.KubeconfigFor(lab.Args{"auth-provider": lab.Args{
		"name": "oidc", "config": lab.Args{"idp-issuer-url": issuer.URL, "client-id": "c", "id-token": expired, "refresh-token": "r"},
	}})))
	for _, persist := range []bool{false, true} {
		lookUp(t, lab.Args{"kubeconfig": path, "persist_config": persist}).Unchanged(t)
		if saved := strings.Contains(lab.ReadFile(t, path), fresh); saved != persist {
			t.Errorf("with persist_config %v, saved is %v", persist, saved)
		}
	}
}
