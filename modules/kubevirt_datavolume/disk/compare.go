package disk

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"settle/pkg/jsontree"
	"settle/pkg/kube"
	"settle/pkg/kube/cdi"
	"settle/pkg/kube/datavolume"
	"settle/pkg/kube/pvc"
	"settle/pkg/lists"
)

// checkSame refuses each difference in the part of the spec that cannot change. What the task leaves out may be anything.
func checkSame(wanted cdi.DataVolume, seen datavolume.State) error {
	have, want := effectiveSpec(seen), fixedSpec(wanted)
	if !seen.Volume.Exists() {
		// Of a collected DataVolume, only what its claim shows can be compared.
		maps.DeleteFunc(want, func(field string, _ any) bool { return have[field] == nil })
	}
	problems := append(sourceDifferences(wanted, seen), differences("", have, want)...)
	if len(problems) == 0 {
		return nil
	}
	return errors.New("a disk cannot be changed once it is made, and " + strings.Join(problems, "; ") +
		". Use another name, or delete this disk and its data first with state: absent")
}

// fixedSpec leaves out the source, and what may change. It has the claim's part under storage, whichever form was used.
func fixedSpec(volume cdi.DataVolume) tree {
	spec := jsontree.Branch(volume.Tree(), "spec")
	for _, field := range []string{"source", "sourceRef", "checkpoints", "finalCheckpoint", "pvc"} {
		delete(spec, field)
	}
	spec["storage"] = volume.Storage().Tree()
	delete(jsontree.Branch(spec, "storage", "resources", "requests"), "storage")
	if limit := datavolume.ClaimOf(volume).Limit(); limit.Given() {
		jsontree.Branch(spec, "storage", "resources", "limits")["storage"] = limit.Bytes
	}
	return spec
}

// effectiveSpec is fixedSpec with what CDI has filled in.
func effectiveSpec(seen datavolume.State) tree {
	filledIn := tree{"contentType": cdi.ContentTypeOf(seen.Claim), "preallocation": cdi.IsPreallocated(seen.Claim)}
	if seen.Claim.Exists() {
		filledIn["storage"] = claimSpec(seen.Claim)
	}
	spec := jsontree.Merge(filledIn, fixedSpec(seen.Volume))
	if seen.IsAdopted() {
		// CDI has not made this claim from the DataVolume's spec.
		spec["storage"] = filledIn["storage"]
	}
	return spec
}

// claimSpec is a claim's spec in the form that fixedSpec has under storage.
func claimSpec(claim pvc.Claim) tree {
	return jsontree.Branch(fixedSpec(VolumeFrom(tree{"spec": tree{"storage": claim.JSON.Tree()["spec"]}})), "storage")
}

func sourceDifferences(wanted cdi.DataVolume, seen datavolume.State) []string {
	wantedKind, wantedSettings := datavolume.SourceOf(wanted)
	kind, settings := datavolume.SourceOf(seen.Volume)
	if !seen.Volume.Exists() {
		kind, settings = cdi.RecordedSource(seen.Claim)
	}
	switch {
	case wantedKind == "", kind == "" && !seen.Volume.Exists():
		return nil
	case kind != wantedKind:
		return []string{fmt.Sprintf("its source is %s, where the task asks for %s", cmp.Or(kind, "none of CDI's"), wantedKind)}
	}
	have, want := settings.Tree(), wantedSettings.Tree()
	switch {
	case !seen.Volume.Exists():
		maps.DeleteFunc(want, func(field string, _ any) bool { return have[field] == nil })
	case kind == "source_ref":
		have["namespace"], want["namespace"] = datavolume.ReferenceIn(settings, wanted).Namespace, datavolume.ReferenceIn(wantedSettings, wanted).Namespace
	case kind == "registry" && have["pullMethod"] == nil:
		have["pullMethod"] = "pod"
	}
	address, wantedAddress := settings.Text("url"), wantedSettings.Text("url")
	if address != wantedAddress && cdi.SameImage(address, wantedAddress) {
		if seen.Volume.Exists() && !seen.Volume.Succeeded() {
			return []string{"its URL has another signature, which CDI keeps using until the disk is filled (leave source out to wait for that)"}
		}
		delete(want, "url")
	}
	if kind != "source_ref" {
		kind = "source." + kind
	}
	return differences(kind+".", have, want)
}

// differences words each field that want has and have does not match.
func differences(path string, have, want tree) (found []string) {
	for _, field := range slices.Sorted(maps.Keys(want)) {
		had, _ := have[field].(tree)
		inner, isBranch := want[field].(tree)
		switch {
		case isBranch:
			found = append(found, differences(path+field+".", had, inner)...)
		case jsontree.Contains(have[field], want[field]), have[field] == nil && want[field] == false, reflect.DeepEqual(want[field], []any{}):
		default:
			found = append(found, fmt.Sprintf("its %s is %s, where the task asks for %s", optionFor(path+field), show(have[field]), show(want[field])))
		}
	}
	return found
}

func optionFor(path string) string {
	if strings.HasPrefix(path, "source") {
		return path
	}
	return cmp.Or(map[string]string{
		"storage.storageClassName": "storage_class_name", "storage.accessModes": "access_modes", "storage.volumeMode": "volume_mode",
		"contentType": "content_type", "preallocation": "preallocation",
	}[path], "spec."+path)
}

// show does not write a text as JSON, whose escapes would hide a URL's query from the masking.
func show(value any) string {
	switch value := value.(type) {
	case nil:
		return "not set"
	case string:
		return `"` + value + `"`
	case []any:
		return "[" + strings.Join(lists.Map(value, show), ", ") + "]"
	}
	return kube.ObjectOf(value).Raw
}
