package vmwarevmshell

import (
	"context"
	"errors"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/vsphere"
)

// guestAccount starts and lists programs in one guest, through VMware Tools. The guest checks the password at each call.
type guestAccount struct {
	session     *vsphere.Session
	manager, vm vsphere.Ref
	login       *types.NamePasswordAuthentication
}

// accountIn makes the account of a guest's user. It only finds the server's manager of guest programs, so a wrong
// password shows at the first call, and not here.
func accountIn(ctx context.Context, s *vsphere.Session, vm vsphere.Ref, username, password string) (*guestAccount, error) {
	if s.Content.GuestOperationsManager == nil {
		return nil, errors.New("this server runs no programs in guests")
	}
	manager, err := vsphere.Property[vsphere.Ref](ctx, s, *s.Content.GuestOperationsManager, "processManager")
	return &guestAccount{s, manager, vm, &types.NamePasswordAuthentication{Username: username, Password: password}}, err
}

// Start is a write. It returns the process's id as soon as the program has started.
func (g *guestAccount) Start(ctx context.Context, program types.GuestProgramSpec) (pid int64, err error) {
	return vsphere.Write[int64](ctx, g.session, &types.StartProgramInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Spec: &program})
}

// Processes lists those with the given ids, or all. A program that Start started is listed for 5 minutes after its end.
func (g *guestAccount) Processes(ctx context.Context, pids ...int64) ([]types.GuestProcessInfo, error) {
	return vsphere.Read[[]types.GuestProcessInfo](ctx, g.session, &types.ListProcessesInGuest{This: g.manager, Vm: g.vm, Auth: g.login, Pids: pids})
}
