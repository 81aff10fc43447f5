package novacomputedrain

import (
	"context"
	"fmt"
	"slices"

	"settle/pkg/openstack/nova"
	"settle/pkg/openstack/rest"
)

// scheduler works out the reasons for "No valid host" that are no lack of capacity: zones and server groups.
type scheduler struct {
	cloud    rest.Cloud
	want     *options
	own      nova.Service
	services []nova.Service
	// groupOf has the hard group of each server that is in one. It is nil until it is read.
	groupOf map[string]nova.Group
	hostOf  map[string]string
	// err is the first read that failed, after which nothing more is read. A drain needs none of these reads.
	err error
}

// obstacle says why no host may take a server, or "". It is not certain where nova hides whether the server is pinned.
func (s *scheduler) obstacle(ctx context.Context, server nova.Server) (reason string, certain bool) {
	hosts := slices.DeleteFunc(slices.Clone(s.services), func(h nova.Service) bool {
		return h.Host == s.own.Host || h.Status != "enabled" || h.State != "up" || s.want.TargetHost != "" && h.Host != s.want.TargetHost
	})
	if len(hosts) == 0 {
		return s.either("no other host is enabled and up", "target_host is not enabled and up"), true
	}
	anywhere, inZone := s.groupObstacle(ctx, server, hosts), ""
	hosts = slices.DeleteFunc(hosts, func(h nova.Service) bool { return h.Zone != s.own.Zone })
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
	if inZone == "" || s.err != nil {
		return "", false
	}
	zone, known, err := nova.PinnedZone(ctx, s.cloud, server.ID)
	switch s.err = err; {
	case !known:
		return fmt.Sprintf("it may be pinned to the zone %s, %s", s.own.Zone, inZone), false
	case zone == s.own.Zone:
		return fmt.Sprintf("it is pinned to the zone %s, %s", zone, inZone), true
	}
	return "", false
}

func (s *scheduler) either(anyHost, targetHost string) string {
	if s.want.TargetHost != "" {
		return targetHost
	}
	return anyHost
}

// groupObstacle says how the server's group rules out each of the hosts, or gives "".
func (s *scheduler) groupObstacle(ctx context.Context, server nova.Server, hosts []nova.Service) string {
	s.readGroups(ctx)
	group, inGroup := s.groupOf[server.ID]
	if !inGroup {
		return ""
	}
	members := s.membersByHost(ctx, group)
	admits := func(h nova.Service) bool { return members[h.Host] < group.MaxPerHost }
	why := s.either("every other host has its share of members", "target_host has its share of members")
	if group.Policy == "affinity" {
		admits = func(h nova.Service) bool { return members[h.Host] > 0 }
		why = "the scheduler moves a member only to a host that has another"
	}
	if s.err != nil || slices.ContainsFunc(hosts, admits) {
		return ""
	}
	return fmt.Sprintf("its server group %s (%s) has the policy %s, and %s", group.Name, group.ID, group.Policy, why)
}

func (s *scheduler) readGroups(ctx context.Context) {
	if s.groupOf != nil || s.err != nil {
		return
	}
	var groups []nova.Group
	groups, s.err = nova.Groups(ctx, s.cloud)
	s.groupOf, s.hostOf = map[string]nova.Group{}, map[string]string{}
	for _, group := range groups {
		if group.Policy == "affinity" || group.Policy == "anti-affinity" {
			for _, member := range group.Members {
				s.groupOf[member] = group
			}
		}
	}
}

func (s *scheduler) membersByHost(ctx context.Context, group nova.Group) map[string]int {
	members := map[string]int{}
	for _, id := range group.Members {
		if _, known := s.hostOf[id]; !known && s.err == nil {
			var member nova.Server
			member, s.err = nova.GetServer(ctx, s.cloud, id)
			s.hostOf[id] = member.Host
		}
		members[s.hostOf[id]]++
	}
	return members
}

// explain is obstacle for a migration that has just found no host. Hosts and members may have changed since the last.
func (s *scheduler) explain(ctx context.Context, server nova.Server) string {
	clear(s.hostOf)
	if s.services, s.err = nova.ComputeServices(ctx, s.cloud); s.err != nil {
		return ""
	}
	reason, _ := s.obstacle(ctx, server)
	if reason == "" && s.want.TargetHost != "" {
		return "target_host may be full, or in another cell"
	}
	return reason
}
