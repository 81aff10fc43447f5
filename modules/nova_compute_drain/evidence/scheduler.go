package evidence

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"settle/pkg/lists"
	"settle/pkg/openstack"
	"settle/pkg/openstack/nova"
	"settle/pkg/web"
)

// Scheduler works out the reasons for "No valid host" that are no lack of capacity: zones and server groups.
type Scheduler struct {
	Cloud *openstack.Client
	// Own is the service of the host to drain, and TargetHost is the option, which may be "".
	Own        nova.Service
	TargetHost string
	Services   []nova.Service
	// GroupOf has the hard group of each server that is in one. It is nil until it is read.
	GroupOf map[string]Group
	hostOf  map[string]string
	// Err is the first read that failed, after which nothing more is read. A drain needs none of these reads.
	Err error
}

// Group is a server group. maxPerHost is for the policy anti-affinity.
type Group struct {
	id, name, policy string
	members          []string
	maxPerHost       int
}

// Obstacle says why no host may take a server, or "". It is not certain where nova hides whether the server is pinned.
func (s *Scheduler) Obstacle(ctx context.Context, server nova.Server) (reason string, certain bool) {
	hosts := slices.DeleteFunc(slices.Clone(s.Services), func(h nova.Service) bool {
		return h.Host == s.Own.Host || h.Status != "enabled" || h.State != "up" || s.TargetHost != "" && h.Host != s.TargetHost
	})
	if len(hosts) == 0 {
		return s.either("no other host is enabled and up", "target_host is not enabled and up"), true
	}
	anywhere, inZone := s.groupObstacle(ctx, server, hosts), ""
	hosts = slices.DeleteFunc(hosts, func(h nova.Service) bool { return h.Zone != s.Own.Zone })
	switch {
	case anywhere != "":
		return anywhere, true
	case len(hosts) == 0:
		inZone = s.either("which has no other host that is enabled and up", "and target_host is in another")
	default:
		if inZone = s.groupObstacle(ctx, server, hosts); inZone != "" {
			inZone = "and there " + inZone
		}
	}
	if inZone == "" || s.Err != nil {
		return "", false
	}
	request := nova.Get(nova.ServerPath(server.ID))
	// nova says only from 2024.1 which zone a server may not leave.
	request.Microversion = "2.96"
	reply, err := s.Cloud.Read(ctx, request)
	if web.Status(err) != http.StatusNotAcceptable {
		s.Err = err
	}
	switch zone := reply.Get("server.pinned_availability_zone").Str; {
	case err != nil:
		return fmt.Sprintf("it may be pinned to the zone %s, %s", s.Own.Zone, inZone), false
	case zone == s.Own.Zone:
		return fmt.Sprintf("it is pinned to the zone %s, %s", zone, inZone), true
	}
	return "", false
}

func (s *Scheduler) either(anyHost, targetHost string) string {
	if s.TargetHost != "" {
		return targetHost
	}
	return anyHost
}

// groupObstacle says how the server's group rules out each of the hosts, or gives "".
func (s *Scheduler) groupObstacle(ctx context.Context, server nova.Server, hosts []nova.Service) string {
	s.readGroups(ctx)
	group, inGroup := s.GroupOf[server.ID]
	if !inGroup {
		return ""
	}
	members := s.membersByHost(ctx, group)
	admits := func(h nova.Service) bool { return members[h.Host] < group.maxPerHost }
	why := s.either("every other host has its share of members", "target_host has its share of members")
	if group.policy == "affinity" {
		admits = func(h nova.Service) bool { return members[h.Host] > 0 }
		why = "the scheduler moves a member only to a host that has another"
	}
	if s.Err != nil || slices.ContainsFunc(hosts, admits) {
		return ""
	}
	return fmt.Sprintf("its server group %s (%s) has the policy %s, and %s", group.name, group.id, group.policy, why)
}

func (s *Scheduler) readGroups(ctx context.Context) {
	if s.GroupOf != nil || s.Err != nil {
		return
	}
	s.GroupOf, s.hostOf = map[string]Group{}, map[string]string{}
	list := nova.ListOf("os-server-groups", "server_groups", openstack.ByOffset, url.Values{"all_projects": {"1"}})
	s.Err = s.Cloud.List(ctx, list, func(record gjson.Result) bool {
		group := Group{
			id: record.Get("id").Str, name: record.Get("name").Str, policy: record.Get("policy").Str,
			members:    lists.Map(record.Get("members").Array(), gjson.Result.String),
			maxPerHost: max(1, int(record.Get("rules.max_server_per_host").Int())),
		}
		if group.policy == "affinity" || group.policy == "anti-affinity" {
			for _, member := range group.members {
				s.GroupOf[member] = group
			}
		}
		return true
	})
}

func (s *Scheduler) membersByHost(ctx context.Context, group Group) map[string]int {
	members := map[string]int{}
	for _, id := range group.members {
		if _, known := s.hostOf[id]; !known && s.Err == nil {
			var member nova.Server
			member, s.Err = nova.GetServer(ctx, s.Cloud, id)
			s.hostOf[id] = member.Host
		}
		members[s.hostOf[id]]++
	}
	return members
}

// Explain is Obstacle for a migration that has just found no host. Hosts and members may have changed since the last.
func (s *Scheduler) Explain(ctx context.Context, server nova.Server) string {
	clear(s.hostOf)
	if s.Services, s.Err = nova.ComputeServices(ctx, s.Cloud); s.Err != nil {
		return ""
	}
	reason, _ := s.Obstacle(ctx, server)
	if reason == "" && s.TargetHost != "" {
		return "target_host may be full, or in another cell"
	}
	return reason
}
