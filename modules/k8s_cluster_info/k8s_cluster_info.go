// Package k8sclusterinfo is the module k8s_cluster_info.
package k8sclusterinfo

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"path"
	"runtime/debug"
	"strings"

	"settle/pkg/ansible/mask"
	"settle/pkg/kube"
	"settle/pkg/kube/kinds"
)

// Module is k8s_cluster_info.
var Module = kube.Define(docs, inform)

type options struct {
	InvalidateCache bool `option:"invalidate_cache" default:"true" doc:"Forget the kinds that earlier tasks have discovered, and ask the server. If false, apis may be an earlier task's answer."`
	kube.Connection
}

type result struct {
	APIs       map[string]map[string]resource `json:"apis,omitzero" returned:"on success" doc:"The kinds by API version and then by name, as in apis['apps/v1'].Deployment. Each has name (its plural), singular_name, short_names, categories, namespaced and preferred."`
	Version    *versions                      `json:"version,omitzero" returned:"on success" doc:"The releases at both ends."`
	Connection *connection                    `json:"connection,omitzero" returned:"on success" doc:"How the module has connected. What it did not use is null."`
}

type resource struct {
	Name         string   `json:"name"`
	SingularName string   `json:"singular_name"`
	ShortNames   []string `json:"short_names"`
	Categories   []string `json:"categories"`
	Namespaced   bool     `json:"namespaced"`
	Preferred    bool     `json:"preferred"`
}

type versions struct {
	Client string                     `json:"client" doc:"The release of client-go in the module, numbered as Python's client is: 34.1.0 for v0.34.1."`
	Server map[string]json.RawMessage `json:"server" doc:"Under kubernetes, what the server says of itself, such as gitVersion, major and minor."`
}

type connection struct {
	Host      string  `json:"host" doc:"The API server's URL, without any login."`
	Username  *string `json:"username" doc:"The user for HTTP basic authentication."`
	Password  *string `json:"password" doc:"A placeholder, if there is a password."`
	Proxy     *string `json:"proxy" doc:"The proxy's URL, without any login."`
	VerifySSL bool    `json:"verify_ssl" doc:"The server's certificate is verified, if it has one."`
	CACert    *string `json:"ssl_ca_cert" doc:"The file of trusted authorities. Null if the kubeconfig holds them itself."`
	CertFile  *string `json:"cert_file" doc:"The client certificate's file. Null if the kubeconfig holds it itself."`
}

func inform(ctx context.Context, s *kube.Session, want *options, out *result) error {
	finder := kinds.NewFinder(s)
	if want.InvalidateCache {
		finder.Forget()
	}
	server, err := finder.ServerVersion(ctx)
	if err != nil {
		return err
	}
	apis, err := finder.Kept(ctx)
	if err != nil {
		return err
	}
	out.APIs = map[string]map[string]resource{}
	for _, api := range apis {
		name := path.Join(api.Group, api.Version)
		if api.Down != nil {
			s.Run.Warn("%s does not answer, so apis may lack its kinds: %v.", name, api.Down)
		}
		if len(api.Kinds) > 0 {
			out.APIs[name] = resourcesOf(api)
		}
	}
	out.Version = &versions{clientVersion(), map[string]json.RawMessage{"kubernetes": server}}
	out.Connection, err = connectionOf(s.Client)
	return err
}

func resourcesOf(api kinds.API) map[string]resource {
	resources := map[string]resource{}
	for _, kind := range kinds.Distinct(api.Kinds) {
		resources[kind.Name] = resource{
			Name: kind.Plural, SingularName: kind.Singular, Namespaced: kind.Namespaced, Preferred: api.Preferred,
			ShortNames: append([]string{}, kind.ShortNames...), Categories: append([]string{}, kind.Categories...),
		}
	}
	return resources
}

func clientVersion() string {
	if build, known := debug.ReadBuildInfo(); known {
		for _, library := range build.Deps {
			if library.Path == "k8s.io/client-go" {
				return strings.TrimPrefix(library.Version, "v0.") + ".0"
			}
		}
	}
	return ""
}

func connectionOf(client *kube.Client) (*connection, error) {
	config := client.Config
	server, err := url.Parse(client.Server)
	if err != nil {
		return nil, err
	}
	proxy, err := config.Proxy(&http.Request{URL: server})
	used := &connection{
		Host: withoutLogin(server), Username: orNull(config.Username), Proxy: orNull(withoutLogin(proxy)),
		VerifySSL: !config.Insecure, CACert: orNull(config.CAFile), CertFile: orNull(config.CertFile),
	}
	if config.Password != "" {
		used.Password = new(mask.HiddenOption)
	}
	return used, err
}

// withoutLogin drops the user's name too, which may be a token.
func withoutLogin(address *url.URL) string {
	if address == nil {
		return ""
	}
	return (&url.URL{Scheme: address.Scheme, Host: address.Host, Path: address.Path}).String()
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
