// Package cephlab runs a small real Ceph cluster on loopback: one monitor, one manager, and OSDs that keep their data in memory.
package cephlab

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/tidwall/gjson"

	"settle/pkg/ceph"
	"settle/tests/lab"
)

// Pool has three copies, one on each host.
const Pool = "data"

// Options shape a cluster.
type Options struct {
	// Quick shortens the timers that make Ceph's answers lag.
	Quick bool
}

// Cluster is a running monitor and manager. Its OSDs run once StartOSD is called.
type Cluster struct {
	// Env is a PATH whose ceph command talks to this cluster.
	Env string

	owner     lab.T
	dir, fsid string
	// inRoot goes before the name of one of Ceph's programs.
	inRoot  []string
	mu      sync.Mutex
	daemons map[string]*lab.Process
}

// Start starts a cluster that lasts as long as t.
func Start(t lab.T, options Options) *Cluster {
	t.Helper()
	c := &Cluster{owner: t, dir: t.TempDir(), fsid: uuid(), daemons: map[string]*lab.Process{}}
	port := lab.Ports(t)
	conf := lab.WriteFile(t, filepath.Join(c.dir, "ceph.conf"), c.config(port, options))
	c.inRoot = lab.ServerCommandLine(t, "env", "CEPH_CONF="+conf)
	client := lab.WriteFile(t, filepath.Join(c.dir, "bin", "ceph"), "#!/bin/sh\nexec "+lab.ShellWords(c.inRoot)+` ceph "$@"`+"\n")
	lab.Must(t, os.Chmod(client, 0o700))
	c.Env = "PATH=" + filepath.Dir(client) + ":" + os.Getenv("PATH")
	monMap, address := filepath.Join(c.dir, "monmap"), "v2:"+lab.Address(port)
	lab.Output(t, c.Command("monmaptool", "--create", "--fsid", c.fsid, "--addv", "a", "["+address+"]", monMap))
	lab.Output(t, c.Command("ceph-mon", "-i", "a", "--mkfs", "--monmap", monMap))
	c.start("mon", "a", "--public-addrv", address).Await(t, func() bool { return lab.Listening(port) })
	c.StartManager()
	return c
}

func uuid() string {
	b := make([]byte, 16)
	_, _ = rand.Read(b)
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// FSID identifies the cluster.
func (c *Cluster) FSID() string { return c.fsid }

// Command prepares one of Ceph's programs for this cluster.
func (c *Cluster) Command(program string, args ...string) *exec.Cmd {
	return c.command(context.Background(), program, args)
}

func (c *Cluster) command(ctx context.Context, program string, args []string) *exec.Cmd {
	line := slices.Concat(c.inRoot, []string{program}, args)
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Env = []string{"HOME=" + c.dir}
	return command
}

// Run runs the ceph command with the rest of argv.
func (c *Cluster) Run(ctx context.Context, argv []string) (ceph.Reply, error) {
	var stdout, stderr bytes.Buffer
	command := c.command(ctx, "ceph", argv[1:])
	command.Stdout, command.Stderr = &stdout, &stderr
	if err := command.Run(); command.ProcessState == nil || !command.ProcessState.Exited() {
		return ceph.Reply{}, err
	}
	return ceph.Reply{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: command.ProcessState.ExitCode()}, nil
}

// Ceph runs a command that must succeed, and returns its JSON.
func (c *Cluster) Ceph(t lab.T, words ...string) gjson.Result {
	t.Helper()
	reply, err := c.Run(context.Background(), append([]string{"ceph", "--format=json", "--connect-timeout=120", "--rados-mon-op-timeout=120"}, words...))
	if err != nil || reply.ExitCode != 0 {
		t.Fatalf("ceph %v: %v %+v", words, err, reply)
	}
	return gjson.Parse(reply.Stdout)
}

func (c *Cluster) start(kind, id string, flags ...string) *lab.Process {
	name := kind + "." + id
	daemon := lab.Start(c.owner, filepath.Join(c.dir, name+".out"), c.Command("ceph-"+kind, append([]string{"-f", "-i", id}, flags...)...))
	c.mu.Lock()
	defer c.mu.Unlock()
	c.daemons[name] = daemon
	return daemon
}

func (c *Cluster) daemon(name string) *lab.Process {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.daemons[name]
}

// StartOSD starts an OSD's process in that CRUSH host, and first makes the OSD if it is new.
func (c *Cluster) StartOSD(id int, host string) {
	name := strconv.Itoa(id)
	if c.daemon(ceph.Name(id)) == nil {
		osd := uuid()
		c.Ceph(c.owner, "osd", "new", osd, name)
		lab.Must(c.owner, os.Mkdir(filepath.Join(c.dir, ceph.Name(id)), 0o700))
		lab.Output(c.owner, c.Command("ceph-osd", "-i", name, "--mkfs", "--osd-uuid", osd))
	}
	c.start("osd", name, "--crush-location=root=default host="+host)
}

// StopOSD lets an OSD shut down, which saves its data for the next start.
func (c *Cluster) StopOSD(id int) { c.daemon(ceph.Name(id)).Stop() }

// StartManager starts the manager, again after KillManager.
func (c *Cluster) StartManager() { c.start("mgr", "x") }

// KillManager crashes the manager.
func (c *Cluster) KillManager() { c.daemon("mgr.x").Kill() }

// Log is the cluster log, which has a line for each OSD map and each change of the PG states.
func (c *Cluster) Log(t lab.T) string { return lab.ReadFile(t, filepath.Join(c.dir, "cluster.log")) }

// CreatePool makes a pool of eight PGs with that many copies.
func (c *Cluster) CreatePool(t lab.T, name string, size int) {
	t.Helper()
	c.Ceph(t, "osd", "pool", "create", name, "8", "8", "replicated", "--size", strconv.Itoa(size))
	c.Ceph(t, "osd", "pool", "application", "enable", name, "rbd")
}
