package strict_test

import (
	"context"
	"testing"

	"github.com/vmware/govmomi/property"
	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
	"settle/tests/lab/vspherelab/strict"
)

func TestNewerElementsAreRefusedAndLeftOut(t *testing.T) {
	for version, known := range map[string]bool{"7.0.1.0": false, "7.0.2.0": true} {
		t.Run(version, func(t *testing.T) {
			s := start(t, vspherelab.Options{APIVersion: version})
			spec := configSpec{FtEncryptionMode: "ftEncryptionRequired"}
			s.web.Configure(spec)
			if shown := vspherelab.Inspect(t, s.vm(web)).Read().Get("config.ftEncryptionMode").String() != ""; shown != known {
				t.Errorf("the reply has the element: %v", shown)
			}
			_, readErr := s.read(web, "guest.customizationInfo")
			if known {
				s.expect("", s.reconfigure(spec))
				s.expect("", readErr)
			} else {
				s.expect("InvalidRequest", s.reconfigure(spec))
				s.expect("InvalidProperty", readErr)
			}
		})
	}
}

func TestCollectorsEndWithTheirSession(t *testing.T) {
	s := vcenter(t)
	collector, err := property.DefaultCollector(s.client.Client).Create(ctx)
	lab.Must(t, err)
	s.ExpireSessions(t)
	_, err = methods.WaitForUpdatesEx(ctx, s.client, &types.WaitForUpdatesEx{This: collector.Reference()})
	s.expect("ManagedObjectNotFound", err)
	s.expect("NotAuthenticated", s.reconfigure(configSpec{}))
}

func TestPlainCallsAnswerWhenDone(t *testing.T) {
	s := vcenter(t)
	impatient, giveUp := context.WithCancel(ctx)
	held := make(chan struct{})
	s.Reset(func(vspherelab.Call) vspherelab.Fault {
		giveUp()
		return vspherelab.Fault{Hold: held}
	})
	if s.vm(web).MarkAsTemplate(impatient) == nil {
		t.Error("a held call was answered")
	}
	s.web.Read().Expect(t, lab.Args{"config.template": false})
	close(held)
	lab.Eventually(t, "the call is carried out", func() bool { return s.web.Read().Get("config.template").Bool() })
}

func TestAnIgnoredCallSucceedsAndDoesNothing(t *testing.T) {
	s := vcenter(t)
	s.web.Running()
	s.Reset(vspherelab.Once("ShutdownGuest", vspherelab.Fault{Ignore: true}))
	s.expect("", s.vm(web).ShutdownGuest(ctx))
	s.Rest()
	s.web.Read().Expect(t, lab.Args{"runtime.powerState": "poweredOn"})
}

func TestPercentSignsAreEscaped(t *testing.T) {
	s := vcenter(t)
	s.expect("InvalidName", s.create(newVM("50% off"), rootPool, nil))
	s.expect("InvalidName", s.clone("100%", cloneSpec{}))
	s.expect("InvalidName", finish(s.vm(web).Rename(ctx, "%zz")))
	s.cloned("50%25 off", cloneSpec{}).Read().Expect(t, lab.Args{"name": "50%25 off"})
	s.expect("DuplicateName", finish(s.vm(web).Rename(ctx, "50%25%20off")))
	s.expect("", finish(s.vm(web).Rename(ctx, "a/b")))
	s.web.Read().Expect(t, lab.Args{"name": "a%2fb", "config.name": "a%2fb"})
}

func TestEmptyElementsClear(t *testing.T) {
	s := vcenter(t)
	nic := s.nic()
	nic.ExternalId = "port-1"
	spec := change("edit", "", nic)
	spec.Annotation = "notes"
	s.expect("", s.reconfigure(spec))
	nic.ExternalId, spec.Annotation = "", ""
	s.expect("", s.reconfigure(spec))
	s.web.Read().Expect(t, lab.Args{firstNIC + ".externalId": "port-1", "config.annotation": "notes"})

	// govmomi cannot send an empty element, so the marking is checked apart from its effect.
	if marked := string(strict.MarkEmpty([]byte("<externalId/><annotation></annotation>"))); marked != "<externalId>"+strict.Empty+"</externalId><annotation>"+strict.Empty+"</annotation>" {
		t.Errorf("marked as %s", marked)
	}
	nic.ExternalId, spec.Annotation = strict.Empty, strict.Empty
	s.expect("", s.reconfigure(spec))
	if vm := s.web.Read(); vm.Get(firstNIC+".externalId").Value() != nil || vm.Get("config.annotation").Value() != nil {
		t.Errorf("not cleared: %s", vm.Get("config"))
	}
}

func TestHostsHaveNoTemplates(t *testing.T) {
	t.Parallel()
	server := vspherelab.Start(t, vspherelab.Options{ESXi: true})
	s := &site{server, t, server.Login(t, vspherelab.User), server.AddVM(t, "/ha-datacenter/vm/web")}
	s.expect("NotSupported", s.vm("/ha-datacenter/vm/web").MarkAsTemplate(ctx))
}
