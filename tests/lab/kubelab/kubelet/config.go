package kubelet

import (
	"encoding/base64"
	"fmt"
	"os"

	corev1 "k8s.io/api/core/v1"

	"settle/pkg/kube"
)

const configMap, secret = "configmap", "secret"

// data reads a ConfigMap or a Secret of the pod's namespace. An optional one that is missing has no keys.
func (p *pod) data(kind, name string, optional *bool) (map[string]string, error) {
	object, err := p.client.Get(p.ctx, kube.Resource{API: "api/v1", Plural: kind + "s"}.In(p.ref.Namespace).Named(name))
	if err == nil && !object.Exists() && !isSet(optional) {
		err = fmt.Errorf("%s %q not found", kind, name)
	}
	data := map[string]string{}
	for key, value := range object.Get("data").Map() {
		data[key] = value.Str
		if kind == secret {
			plain, _ := base64.StdEncoding.DecodeString(value.Str)
			data[key] = string(plain)
		}
	}
	return data, err
}

func isSet(flag *bool) bool { return flag != nil && *flag }

func (p *pod) checkVolumes() error {
	for _, volume := range p.object.Spec.Volumes {
		if err := p.checkVolume(volume); err != nil {
			return fmt.Errorf("MountVolume.SetUp failed for volume %q : %w", volume.Name, err)
		}
	}
	return nil
}

func (p *pod) checkVolume(volume corev1.Volume) (err error) {
	switch {
	case volume.ConfigMap != nil:
		_, err = p.data(configMap, volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		_, err = p.data(secret, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			// Every pod projects the cluster's CA, which is not worth a request.
			if from := source.ConfigMap; err == nil && from != nil && from.Name != "kube-root-ca.crt" {
				_, err = p.data(configMap, from.Name, from.Optional)
			}
			if from := source.Secret; err == nil && from != nil {
				_, err = p.data(secret, from.Name, from.Optional)
			}
		}
	}
	return err
}

func (p *pod) environment(spec corev1.Container) ([]string, error) {
	env := []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.Dir(p.ref, spec.Name), "HOSTNAME=" + p.ref.Name}
	for _, source := range spec.EnvFrom {
		var data map[string]string
		var err error
		if from := source.ConfigMapRef; from != nil {
			data, err = p.data(configMap, from.Name, from.Optional)
		} else if from := source.SecretRef; from != nil {
			data, err = p.data(secret, from.Name, from.Optional)
		}
		if err != nil {
			return nil, err
		}
		for key, value := range data {
			env = append(env, source.Prefix+key+"="+value)
		}
	}
	for _, variable := range spec.Env {
		value, err := p.valueOf(variable)
		if err != nil {
			return nil, err
		}
		env = append(env, variable.Name+"="+value)
	}
	return env, nil
}

func (p *pod) valueOf(variable corev1.EnvVar) (string, error) {
	switch source := variable.ValueFrom; {
	case source == nil:
	case source.ConfigMapKeyRef != nil:
		return p.key(configMap, source.ConfigMapKeyRef.Name, source.ConfigMapKeyRef.Key, source.ConfigMapKeyRef.Optional)
	case source.SecretKeyRef != nil:
		return p.key(secret, source.SecretKeyRef.Name, source.SecretKeyRef.Key, source.SecretKeyRef.Optional)
	case source.FieldRef != nil:
		return p.latest.Load().Text(source.FieldRef.FieldPath), nil
	}
	return variable.Value, nil
}

func (p *pod) key(kind, name, key string, optional *bool) (string, error) {
	data, err := p.data(kind, name, optional)
	value, found := data[key]
	if err == nil && !found && !isSet(optional) {
		title := map[string]string{configMap: "ConfigMap", secret: "Secret"}[kind]
		err = fmt.Errorf("couldn't find key %s in %s %s/%s", key, title, p.ref.Namespace, name)
	}
	return value, err
}
