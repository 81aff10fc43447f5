// Package dependents finds what needs a disk without mounting it: a stopped VM, or a clone that has yet to copy it.
package dependents

import (
	"context"
	"errors"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/kube"
	"settle/pkg/kube/pvc"
	"settle/pkg/phrase"
)

var (
	machines  = kube.Resource{API: "apis/kubevirt.io/v1", Plural: "virtualmachines"}
	instances = kube.Resource{API: machines.API, Plural: "virtualmachineinstances"}
)

// StateLabel names the VM whose TPM and EFI state a claim holds.
const StateLabel = "persistent-state-for"

// ErrMayNotListVMs says that the cluster has KubeVirt, and that its VMs are hidden from this user.
var ErrMayNotListVMs = errors.New("this user may not list virtualmachines to see whether one uses it")

// Find words each need for the disk at ref, as in "the VirtualMachine web uses it". claim is the disk's, and may not exist.
func Find(ctx context.Context, client *kube.Client, ref kube.Ref, claim pvc.Claim) (needs []string, err error) {
	users, err := findMachines(ctx, client, ref, claim)
	if errors.Is(err, ErrMayNotListVMs) && claim.Pending() {
		// It holds no data.
		err = nil
	}
	if err != nil {
		return nil, err
	}
	if len(users) > 0 {
		needs = append(needs, phrase.Abridge(users, ", and ", 10))
	}
	clones, err := findClones(ctx, client, ref)
	if len(clones) > 0 {
		needs = append(needs, "these unfinished clones have it as their source: "+phrase.List(clones))
	}
	return needs, err
}

func findMachines(ctx context.Context, client *kube.Client, ref kube.Ref, claim pvc.Claim) (users []string, err error) {
	all, err := listMachines(ctx, client, ref.Namespace)
	if err != nil {
		return nil, err
	}
	for _, machine := range all {
		if slices.Contains(disksOf(machine), ref.Name) || claim.Labels[StateLabel] == machine.Name() {
			users = append(users, "the VirtualMachine "+machine.Name()+" uses it")
		}
		for _, name := range clonesOf(machine, ref) {
			// Once the template's own claim exists, its DataVolume tells whether the copy is done.
			made, err := client.Get(ctx, kube.Claims.In(ref.Namespace).Named(name))
			if err != nil && !kube.IsForbidden(err) {
				return nil, err
			}
			if !made.Exists() {
				users = append(users, "the VirtualMachine "+machine.Name()+" has yet to clone it to "+name)
			}
		}
	}
	running, err := listVisible(ctx, client, instances.In(ref.Namespace), func(instance kube.Object) string {
		if standsAlone(instance) && slices.Contains(volumesOf(instance.Get("spec")), ref.Name) {
			return "the VirtualMachineInstance " + instance.Name() + " uses it"
		}
		return ""
	})
	return append(users, running...), err
}

// listMachines leaves out those that are being deleted.
func listMachines(ctx context.Context, client *kube.Client, namespace string) ([]kube.Object, error) {
	list, hidden, err := listInstalled(ctx, client, machines.In(namespace), kube.Whole)
	if hidden {
		return nil, ErrMayNotListVMs
	}
	return slices.DeleteFunc(list, kube.Object.Terminating), err
}

// HasTemplate reports whether KubeVirt makes the DataVolume at ref for a VM. It is false if the VMs may not be listed.
func HasTemplate(ctx context.Context, client *kube.Client, ref kube.Ref) (bool, error) {
	all, err := listMachines(ctx, client, ref.Namespace)
	if errors.Is(err, ErrMayNotListVMs) {
		return false, nil
	}
	return slices.ContainsFunc(all, func(machine kube.Object) bool {
		return slices.Contains(textsAt(machine.Result, templateNames), ref.Name)
	}), err
}

const templateNames = "spec.dataVolumeTemplates.#.metadata.name"

// disksOf lists the claims and DataVolumes that a VM names, also in requests that KubeVirt has yet to act on.
func disksOf(machine kube.Object) []string {
	const plugged = "status.volumeRequests.#.addVolumeOptions.volumeSource."
	names := slices.Concat(volumesOf(machine.Get("spec.template.spec")), []string{StateLabel + "-" + machine.Name()},
		textsAt(machine.Result, templateNames, plugged+"dataVolume.name", plugged+"persistentVolumeClaim.claimName",
			"status.memoryDumpRequest.claimName"))
	conditions := textsAt(machine.Result, `status.conditions.#(status=="True")#.type`)
	if slices.Contains(conditions, "VolumesChange") || slices.Contains(conditions, "ManualRecoveryRequired") {
		// The spec has a migration's new disk, while the old one may hold the only whole copy.
		const migrated = "status.volumeUpdateState.volumeMigrationState.migratedVolumes.#."
		names = append(names, textsAt(machine.Result, migrated+"sourcePVCInfo.claimName", migrated+"destinationPVCInfo.claimName")...)
	}
	return names
}

// volumesOf reads an instance's spec.
func volumesOf(spec gjson.Result) []string {
	return textsAt(spec, "volumes.#.dataVolume.name", "volumes.#.persistentVolumeClaim.claimName",
		"volumes.#.ephemeral.persistentVolumeClaim.claimName", "volumes.#.memoryDump.claimName", "utilityVolumes.#.claimName")
}

// clonesOf names the VM's templates that copy the claim at ref.
func clonesOf(machine kube.Object, ref kube.Ref) (names []string) {
	for _, template := range machine.Get("spec.dataVolumeTemplates").Array() {
		if refersTo(template.Get("spec.source.pvc"), ref.Namespace, ref) {
			names = append(names, template.Get("metadata.name").Str)
		}
	}
	return names
}

// standsAlone reports an instance that has not ended, and that no VM speaks for.
func standsAlone(instance kube.Object) bool {
	hasEnded := slices.Contains([]string{"Succeeded", "Failed"}, instance.Text("status.phase"))
	return !hasEnded && !instance.Terminating() && !instance.Get(`metadata.ownerReferences.#(kind=="VirtualMachine")`).Exists()
}

func textsAt(value gjson.Result, paths ...string) (texts []string) {
	for _, path := range paths {
		for _, found := range value.Get(path).Array() {
			texts = append(texts, found.Str)
		}
	}
	return texts
}
