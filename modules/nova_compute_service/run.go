package novacomputeservice

import (
	"context"

	"settle/pkg/ansible"
	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/rest"
)

func run(ctx context.Context, run *ansible.Run, want *options, result *result) error {
	result.RemovedAgents, result.Aggregates = []string{}, []string{}
	cloud, err := rest.Connect(ctx, run, &want.Connection)
	if err != nil {
		return err
	}
	run.Step(ansible.OpLookup)
	services, err := nova.ComputeServices(ctx, cloud)
	if err != nil {
		return err
	}
	if want.State == "absent" {
		return remover{run, cloud, want, services}.remove(ctx, result)
	}
	service, err := nova.Find(services, want.Host)
	if nova.IsUnknownHost(err) {
		return run.Predict(nova.StatusOp(want.State), want.Host, err)
	}
	if err != nil {
		return err
	}
	result.Service = &service
	planned, warning := planStatus(want, service)
	if planned.Status != want.State {
		return ansible.Diagnose(ansible.Fail(ansible.OpValidate, refuseToEnable(want, service)), "disabled_by_another", nil)
	}
	if !planned.Disabled() {
		warning = doubtAboutEnabled(service)
	}
	if warning != "" {
		run.Warn("%s", warning)
	}
	if planned == service {
		return nil
	}
	run.SetDiff(statusOf(service), statusOf(planned))
	if err := nova.SetStatus(ctx, run, cloud, planned); err != nil {
		return err
	}
	result.Service = &planned
	return nil
}

func statusOf(service nova.Service) map[string]any {
	return map[string]any{"status": service.Status, "disabled_reason": service.DisabledReason}
}
