package k8scp

import (
	"archive/tar"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/kube/podexec"
	"settle/pkg/lists"
	"settle/pkg/phrase"
	"settle/pkg/runlog"
	"settle/pkg/web"
)

//go:embed upload.sh
var uploadScript string

// discardScript removes the stage of an upload that cannot finish, wherever uploadScript has made it.
const discardScript = `rm -rf "$1/$3" "$2/$3" "${TMPDIR:-/tmp}/$3" "/dev/shm/$3"`

// upload is a copy into a container.
type upload struct {
	*remote
	items []item
	// base is a folder that exists, and name is the copy's path below it.
	base, name string
	stage      string
	// preserves gives the copy its local owner and mode. Otherwise a file that is replaced passes on its own.
	preserves bool
}

func (o *options) upload(ctx context.Context, r *remote) (err error) {
	u := &upload{remote: r, stage: stageName(), preserves: o.Content == nil && !o.NoPreserve}
	if o.Content != nil {
		u.items = []item{textItem(*o.Content)}
	} else if u.items, err = listLocal(r.run, *o.LocalPath); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	destination := parseRemote(o.RemotePath)
	seen, err := r.survey(ctx, destination)
	if err != nil {
		return err
	}
	if err := u.aim(o, destination, seen); err != nil {
		return ansible.Fail(ansible.OpValidate, err)
	}
	send, err := u.method(ctx, seen)
	if err != nil {
		return err
	}
	target := r.Pod.String() + ":" + path.Join(u.base, u.name)
	return apply(ctx, r.run, opUpload, target, func(ctx context.Context) (bool, error) {
		runlog.State(ctx, "copying to "+target)
		partial, err := send(ctx)
		if exit := exitOf(err); exit != nil && strings.Contains(exit.stderr, "Cannot change ownership") {
			err = fmt.Errorf("%w; set no_preserve to leave the owner alone", err)
		}
		if err != nil {
			err = fmt.Errorf("cannot copy to %s in %s: %w", o.RemotePath, r, err)
		}
		return partial, err
	})
}

// aim decides where the copy lands: inside the destination if that is a folder, and otherwise as the destination.
func (u *upload) aim(o *options, destination remotePath, seen survey) error {
	known, rest := destination[:len(destination)-seen.depth], destination[len(destination)-seen.depth:]
	u.base, u.name = known.String(), path.Join(rest...)
	switch {
	case seen.isFolder && o.Content != nil:
		return fmt.Errorf("remote_path %s is a folder; with content it must name the file", o.RemotePath)
	case seen.isFolder:
		u.name = nameWithin(*o.LocalPath)
	case len(rest) == 0 || slices.Contains(rest, ".."):
		return fmt.Errorf("remote_path %s leads through a folder that is missing or closed to the container's user", o.RemotePath)
	case seen.exists && u.isFolder():
		return fmt.Errorf("remote_path %s is a file, which a folder does not replace", o.RemotePath)
	}
	if u.name == "." && !u.isFolder() {
		return fmt.Errorf("local_path %s is no folder", *o.LocalPath)
	}
	return nil
}

func (u *upload) isFolder() bool { return u.items[0].Typeflag == tar.TypeDir }

// method picks the best way that the container's programs allow.
func (u *upload) method(ctx context.Context, seen survey) (func(context.Context) (partial bool, err error), error) {
	if !seen.has("tar") {
		return nil, u.lacks("tar", "to copy into it")
	}
	scripted := seen.has("mkdir", "mv", "rm")
	measured := !u.closesInput && scripted && seen.has("head")
	var version string
	if !scripted || !u.closesInput && !measured {
		text, err := u.text(ctx, program("tar", "--version"))
		if err != nil && exitOf(err) == nil {
			return nil, err
		}
		// A BusyBox that lacks this option names itself in its complaint.
		version = strings.ToLower(fmt.Sprint(text, err))
	}
	switch {
	case !u.closesInput && strings.Contains(version, "busybox"):
		return nil, u.lacks("sh, head, mkdir, mv or rm", "beside BusyBox's tar before Kubernetes 1.30")
	case scripted:
		return func(ctx context.Context) (bool, error) { return u.sendToScript(ctx, measured) }, nil
	}
	// GNU tar stops at the end of the archive, and so can do without a closed input.
	return func(ctx context.Context) (bool, error) {
		return false, u.sendToTar(ctx, strings.Contains(version, "gnu tar"))
	}, nil
}

func (u *upload) tarFlags() []string {
	if u.preserves {
		return []string{"-xpmf", "-"}
	}
	return []string{"-xomf", "-", "--no-same-permissions"}
}

func (u *upload) send(ctx context.Context, c command, sent *archive) error {
	c.input = sent.write
	return web.ResendWrite(ctx, web.TurnedAway, func() error { return u.once(ctx, c) })
}

// sendToScript tells the script the archive's size if it is measured.
func (u *upload) sendToScript(ctx context.Context, measured bool) (partial bool, err error) {
	// The script places nothing unless this last item has arrived.
	sent := &archive{items: append(lists.Map(u.items, func(each item) item {
		return each.named(path.Join("tree", u.name, each.Name))
	}), u.marker("done"))}
	inner, keep, size := u.base, "", ""
	if u.isFolder() {
		// If it exists, it may be the only writable folder, or the one with room.
		inner += "/" + u.name
	}
	if !u.preserves {
		keep = "yes"
	}
	if measured {
		bytes, err := sent.size()
		if err != nil {
			return false, ansible.Refused(err)
		}
		size = strconv.FormatInt(bytes, 10)
	}
	report := &podexec.Head{Limit: 1}
	err = u.send(ctx, script(uploadScript, append([]string{u.base, inner, u.stage, keep, size}, u.tarFlags()...)...).lingering().into(report), sent)

	const killed = 128
	switch exit := exitOf(err); {
	case err == nil || !sent.begun || ansible.IsRefused(err):
		return false, err
	case exit != nil && exit.code < killed && report.String() != "":
		return true, fmt.Errorf("%w; other files were copied", err)
	case exit != nil && exit.code < killed:
		return false, ansible.Refused(err)
	case !sent.reachedLast:
		// The script cleans up when its input ends, but it may have been killed, or may not have heard yet.
		u.discard(ctx, script(discardScript, u.base, inner, u.stage))
		return false, ansible.Refused(err)
	}
	return false, err
}

// marker is an empty file that tar can make wherever it can make the copy.
func (u *upload) marker(name string) item {
	marker := textItem("").named(name)
	marker.Uid, marker.Gid = u.items[0].Uid, u.items[0].Gid
	return marker
}

// sendToTar needs no other program. One archive brings each file beside its place, and a second links it there.
func (u *upload) sendToTar(ctx context.Context, direct bool) (err error) {
	var files, links archive
	var stages []string
	for _, each := range u.items {
		each = each.named(path.Join(u.name, each.Name))
		if each.Typeflag == tar.TypeReg {
			stage := path.Join(path.Dir(each.Name), u.stage)
			staged := each.named(path.Join(stage, path.Base(each.Name)))
			files.items, stages = append(files.items, staged), append(stages, u.base+"/"+stage)
			each.Typeflag, each.Linkname, each.Size = tar.TypeLink, staged.Name, 0
		}
		if each.Name != "." {
			links.items = append(links.items, each)
		}
	}
	extract := program(slices.Concat([]string{"tar"}, u.tarFlags(), []string{"-C", u.base})...)
	extract.direct = direct
	if err = u.send(ctx, extract, &files); err == nil {
		if err = u.send(ctx, extract, &links); err != nil {
			// The first archive has made folders, so a refusal of this one does not mean that nothing has changed.
			err = errors.New(err.Error())
		}
	}
	if files.begun {
		slices.Sort(stages)
		for batch := range slices.Chunk(slices.Compact(stages), 100) {
			if !u.discard(ctx, program(append([]string{"rm", "-rf"}, batch...)...),
				program(append([]string{"tar", "-cf", "/dev/null", "--remove-files", "--ignore-failed-read"}, batch...)...)) {
				u.run.Warn("The temporary folders named %s may be left in the container, as in %s.", u.stage, phrase.Shorten(batch[0]))
				break
			}
		}
	}
	return err
}

// discard cleans up with the first command that is there, also after the task was stopped.
func (u *upload) discard(ctx context.Context, commands ...command) (done bool) {
	ctx, cancel := clock.Cleanup(ctx)
	defer cancel()
	for _, c := range commands {
		if err := u.once(ctx, c); !lacksProgram(err) {
			return err == nil
		}
	}
	return false
}
