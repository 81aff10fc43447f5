package pvc

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/kube"
)

// Deletion is the write that deletes the object with that UID. keep is given the object, if the server answers with it.
func Deletion(client *kube.Client, op string, ref kube.Ref, uid string, keep func(kube.Object)) ansible.Write {
	return ansible.Write{
		Op: op, Target: ref.String(),
		Do: func(ctx context.Context) error {
			answer, err := client.Delete(ctx, ref, uid)
			if answer.UID() == uid {
				keep(answer)
			}
			return err
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := client.Get(ctx, ref)
			if now.UID() == uid && !now.Terminating() {
				return ansible.NoEffect, err
			}
			return ansible.FullEffect, err
		},
	}
}
