// Package sshlab runs a real sshd on loopback. It has a mount namespace with its own users and sudo rules,
// so the machine's stay as they are. That needs root.
package sshlab

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"settle/tests/lab"
)

// The host's users, besides root.
const (
	// Admin may use sudo freely, Careful only with Password, and Terminal only on a terminal.
	Admin    = "admin"
	Careful  = "careful"
	Terminal = "terminal"
	// Plain has no privileges, and Homeless no home either.
	Plain    = "plain"
	Homeless = "homeless"

	// Password is every user's.
	Password = "lab-become-password"
)

// Host is the server.
type Host struct {
	// Shared is a folder that every user can write to. NoExec is another, mounted noexec for the host's users.
	Shared, NoExec string

	dir  string
	port int
	uids map[string]int
}

const enter = `set -e
for file in passwd shadow group sudoers; do mount --bind "$1/$file" "/etc/$file"; done
mount -t tmpfs tmpfs /run
mkdir /run/sshd
mount -t tmpfs -o noexec tmpfs "$1/noexec"
exec "$2" -D -e -f "$1/sshd_config"`

// Start starts a host that lasts as long as t.
func Start(t lab.T) *Host {
	t.Helper()
	sshd := lab.SystemTool(t, "ssh", "/usr/sbin/sshd")
	lab.SystemTool(t, "ssh", "sudo")
	if err := exec.Command("unshare", "--mount", "true").Run(); err != nil {
		lab.Unavailable(t, "the SSH lab needs root, for a mount namespace")
	}
	// Other users must be able to enter it, which a test's own folder does not allow.
	dir, err := os.MkdirTemp("", "sshlab")
	lab.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	lab.Must(t, os.Chmod(dir, 0o755))
	h := &Host{dir: dir, port: lab.Ports(t), Shared: filepath.Join(dir, "shared"), NoExec: filepath.Join(dir, "noexec")}
	for _, folder := range []string{h.Shared, h.NoExec} {
		lab.Must(t, os.Mkdir(folder, 0o755))
		lab.Must(t, os.Chmod(folder, 0o777|os.ModeSticky))
	}
	h.writeUsers(t)
	h.writeServerFiles(t)
	command := exec.Command("unshare", "--mount", "sh", "-c", enter, "sh", dir, sshd)
	lab.Start(t, filepath.Join(dir, "log"), command).Await(t, func() bool { return lab.Listening(h.port) })
	t.Cleanup(h.closeMasters)
	return h
}

func (h *Host) write(t lab.T, name string, mode os.FileMode, content string) {
	lab.Must(t, os.Chmod(lab.WriteFile(t, filepath.Join(h.dir, name), content), mode))
}

func (h *Host) writeUsers(t lab.T) {
	// The SHA-512 crypt of Password.
	const hash = "$6$settlelab$TRCHr4Ujkzu4YoGW//CRSMPqa9WNpRTTHiUIhosiU3urpSMRkX/T65UION/cieCoz1UQ13CiULVk0.rLw6T241"
	var passwd, shadow, group strings.Builder
	h.uids = map[string]int{}
	for i, name := range []string{"root", "sshd", Admin, Careful, Terminal, Plain, Homeless} {
		// Taken from the port, so that two labs do not meet in the temp folder.
		uid := min(i, 1) * (100_000 + h.port + i)
		h.uids[name] = uid
		fmt.Fprintf(&passwd, "%s:x:%d:%d::%s:/bin/sh\n", name, uid, uid, h.Home(name))
		fmt.Fprintf(&shadow, "%s:%s:20000:0:99999:7:::\n", name, hash)
		fmt.Fprintf(&group, "%s:x:%d:\n", name, uid)
		if name != Homeless {
			lab.Must(t, os.MkdirAll(h.Home(name), 0o755))
			lab.Must(t, os.Chown(h.Home(name), uid, uid))
		}
	}
	t.Cleanup(func() { _ = os.RemoveAll(h.Cache(Homeless)) })
	h.write(t, "passwd", 0o644, passwd.String())
	h.write(t, "shadow", 0o600, shadow.String())
	h.write(t, "group", 0o644, group.String()+"tty:x:5:\n")
	h.write(t, "sudoers", 0o440, fmt.Sprintf(`Defaults !fqdn, !syslog, timestamp_timeout=0
Defaults:%[3]s requiretty
root,%[1]s,%[3]s ALL=(ALL) NOPASSWD: ALL
%[2]s ALL=(ALL) ALL
`, Admin, Careful, Terminal))
}

func (h *Host) writeServerFiles(t lab.T) {
	for _, key := range []string{"host_key", "user_key"} {
		lab.Output(t, exec.Command("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", filepath.Join(h.dir, key)))
	}
	h.write(t, "known_hosts", 0o644, fmt.Sprintf("[127.0.0.1]:%d %s", h.port, lab.ReadFile(t, filepath.Join(h.dir, "host_key.pub"))))
	savings := ""
	if lab.Thrifty() {
		// Compressing the bundle costs a second for each cold cache, and the default key exchange is slow too.
		savings = "Compression no\nKexAlgorithms curve25519-sha256\n"
	}
	h.write(t, "sshd_config", 0o600, savings+fmt.Sprintf(`ListenAddress %[1]s
HostKey %[2]s/host_key
AuthorizedKeysFile %[2]s/user_key.pub
PidFile none
StrictModes no
PasswordAuthentication no
MaxStartups 200
MaxSessions 200
Subsystem sftp internal-sftp
`, lab.Address(h.port), h.dir))
}

// closeMasters ends the connections that ssh keeps open between tasks.
func (h *Host) closeMasters() {
	sockets, _ := filepath.Glob(filepath.Join(h.dir, "control-*"))
	for _, socket := range sockets {
		_ = exec.Command("ssh", "-F", "none", "-O", "exit", "-S", socket, "127.0.0.1").Run()
	}
}

// Home is a user's home folder.
func (h *Host) Home(user string) string { return filepath.Join(h.dir, "home", user) }

// UID is a user's id.
func (h *Host) UID(user string) int { return h.uids[user] }

// Cache is where the launcher keeps a user's executables by default.
func (h *Host) Cache(user string) string {
	if user == Homeless {
		return fmt.Sprintf("/tmp/settle-%d", h.UID(user))
	}
	return filepath.Join(h.Home(user), ".settle-cache")
}

// Vars are the inventory variables that log in as a user.
func (h *Host) Vars(user string) lab.Args {
	return lab.Args{
		"ansible_connection": "ssh", "ansible_host": "127.0.0.1", "ansible_port": h.port, "ansible_user": user,
		"ansible_ssh_private_key_file": filepath.Join(h.dir, "user_key"), "ansible_remote_tmp": "~/.ansible/tmp",
		"ansible_ssh_common_args": "-F none -o IdentitiesOnly=yes -o UserKnownHostsFile=" + filepath.Join(h.dir, "known_hosts"),
		"ansible_control_path":    filepath.Join(h.dir, "control-"+user), "ansible_timeout": 120,
	}
}
