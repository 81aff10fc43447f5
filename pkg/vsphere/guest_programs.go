package vsphere

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"
)

// FindByDNSName returns the VMs whose guest reports that host name.
func (c *Client) FindByDNSName(ctx context.Context, name string) ([]Ref, error) {
	return read[[]Ref](ctx, c, &types.FindAllByDnsName{This: *c.content.SearchIndex, DnsName: name, VmSearch: true})
}

// GuestAccount starts and lists programs in one guest, through VMware Tools. The guest checks the password at each call.
type GuestAccount struct {
	client      *Client
	manager, vm Ref
	login       *types.NamePasswordAuthentication
}

// GuestAccount does not ask the guest anything yet.
func (c *Client) GuestAccount(ctx context.Context, vm Ref, username, password string) (*GuestAccount, error) {
	if c.content.GuestOperationsManager == nil {
		return nil, errors.New("this server runs no programs in guests")
	}
	manager, err := property[Ref](ctx, c, *c.content.GuestOperationsManager, "processManager")
	return &GuestAccount{c, manager, vm, &types.NamePasswordAuthentication{Username: username, Password: password}}, err
}

// Start is a write. It returns the process's id as soon as the program has started.
func (g *GuestAccount) Start(ctx context.Context, program types.GuestProgramSpec) (pid int64, err error) {
	return write[int64](ctx, g.client, vimMessage(&types.StartProgramInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Spec: &program}))
}

// Processes lists those with the given ids, or all. A program that Start started is listed for 5 minutes after its end.
func (g *GuestAccount) Processes(ctx context.Context, pids ...int64) ([]types.GuestProcessInfo, error) {
	return read[[]types.GuestProcessInfo](ctx, g.client, &types.ListProcessesInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Pids: pids})
}
