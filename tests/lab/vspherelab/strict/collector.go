package strict

import (
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/methods"
	"github.com/vmware/govmomi/vim25/soap"
	"github.com/vmware/govmomi/vim25/types"
)

// read answers a call that changes nothing.
func (c *call) read() soap.HasFault {
	if refused := c.admit(); refused != nil {
		return replyWith(refused)
	}
	switch request := c.request.(type) {
	case *types.RetrieveProperties:
		objects, refused := c.retrieve(request.SpecSet)
		if refused != nil {
			return replyWith(refused)
		}
		return &methods.RetrievePropertiesBody{Res: &types.RetrievePropertiesResponse{Returnval: objects}}
	case *types.RetrievePropertiesEx:
		objects, refused := c.retrieve(request.SpecSet)
		if refused != nil {
			return replyWith(refused)
		}
		response := &types.RetrievePropertiesExResponse{}
		if len(objects) > 0 {
			response.Returnval = new(c.firstPage(page{objects, int(request.Options.MaxObjects), c.ctx.Session.Key}))
		}
		return &methods.RetrievePropertiesExBody{Res: response}
	case *types.ContinueRetrievePropertiesEx:
		rest, found := c.takePage(request.Token)
		if !found {
			return replyWith(invalidArgument("token"))
		}
		return &methods.ContinueRetrievePropertiesExBody{Res: &types.ContinueRetrievePropertiesExResponse{Returnval: c.firstPage(rest)}}
	case *types.CancelRetrievePropertiesEx:
		c.takePage(request.Token)
		return &methods.CancelRetrievePropertiesExBody{Res: &types.CancelRetrievePropertiesExResponse{}}
	}
	if !strings.HasPrefix(c.method, "Find") {
		return c.simulate(c.this, c.request)
	}
	// The simulator's searches read names and UUIDs without locking their objects.
	c.writing.Lock()
	defer c.writing.Unlock()
	reply := c.simulate(c.this, c.request)
	if reply.Fault() == nil {
		c.searchesFindOnlyWhatIsVisible(returned(reply).Addr().Interface())
	}
	return reply
}

// page is the rest of a long result.
type page struct {
	objects []types.ObjectContent
	size    int
	session string
}

func (c *call) firstPage(all page) types.RetrieveResult {
	if all.size <= 0 || len(all.objects) <= all.size {
		return types.RetrieveResult{Objects: all.objects}
	}
	first := types.RetrieveResult{Objects: all.objects[:all.size], Token: fmt.Sprint(c.lastToken.Add(1))}
	all.objects = all.objects[all.size:]
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pages[first.Token] = all
	return first
}

func (c *call) takePage(token string) (page, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	rest := c.pages[token]
	if rest.session != c.ctx.Session.Key {
		return page{}, false
	}
	delete(c.pages, token)
	return rest, true
}

// retrieve answers each filter alone. The simulator would give every object the properties of all the filters.
func (c *call) retrieve(filters []types.PropertyFilterSpec) (objects []types.ObjectContent, _ *refusal) {
	for _, filter := range filters {
		filter.ObjectSet = c.traverse(filter.ObjectSet)
		reply := c.simulate(c.this, &types.RetrievePropertiesEx{This: c.this, SpecSet: []types.PropertyFilterSpec{filter}})
		if refused := refusalIn(reply); refused != nil {
			return nil, refused
		}
		for _, object := range reply.(*methods.RetrievePropertiesExBody).Res.Returnval.Objects {
			if refused := c.censor(&object, filter.PropSet); refused != nil {
				return nil, refused
			}
			objects = append(objects, object)
		}
	}
	return objects, nil
}

// traverse lists what the starting objects lead to. A hop applies only to objects of its type, which the simulator ignores,
// and only if the caller may read its property. API, TraversalSpec and MissingProperty.
func (c *call) traverse(starts []types.ObjectSpec) []types.ObjectSpec {
	w := walk{call: c, named: map[string]*types.TraversalSpec{}, taken: map[step]bool{}}
	for _, start := range starts {
		w.define(start.SelectSet)
	}
	for _, start := range starts {
		// The simulator reports a starting object that does not exist.
		if !isTrue(start.Skip) || c.ctx.Session.Get(start.Obj) == nil {
			w.reached = append(w.reached, types.ObjectSpec{Obj: start.Obj})
		}
		w.follow(start.Obj, start.SelectSet)
	}
	return w.reached
}

type walk struct {
	*call
	named   map[string]*types.TraversalSpec
	taken   map[step]bool
	reached []types.ObjectSpec
}

type step struct {
	from Ref
	hop  *types.TraversalSpec
}

func (w *walk) define(selections []types.BaseSelectionSpec) {
	for _, selection := range selections {
		if hop, ok := selection.(*types.TraversalSpec); ok {
			w.named[hop.Name] = hop
			w.define(hop.SelectSet)
		}
	}
}

func (w *walk) follow(from Ref, selections []types.BaseSelectionSpec) {
	object := w.ctx.Session.Get(from)
	for _, selection := range selections {
		hop, inPlace := selection.(*types.TraversalSpec)
		if !inPlace {
			hop = w.named[selection.GetSelectionSpec().Name]
		}
		if object == nil || hop == nil || w.taken[step{from, hop}] || !isA(object, hop.Type) || !w.holds(from, privilegeToRead(from.Type, hop.Path)) {
			continue
		}
		w.taken[step{from, hop}] = true
		var targets []Ref
		w.ctx.WithLock(object, func() { targets = slices.Clone(refsAt(object, hop.Path)) })
		for _, target := range targets {
			if w.ctx.Session.Get(target) == nil || w.hidden(hop.Path, target) {
				continue
			}
			if !isTrue(hop.Skip) {
				w.reached = append(w.reached, types.ObjectSpec{Obj: target})
			}
			w.follow(target, hop.SelectSet)
		}
	}
}
