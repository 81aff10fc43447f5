package main

import (
	"context"
	"fmt"
	"maps"
	"strings"

	"github.com/tidwall/gjson"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

func init() {
	scenes["listing"] = scene{furnish: furnishFleet}
	scenes["inventory"] = scene{furnish: furnishFleet, runBoth: listInventories}
}

func furnishFleet(t lab.T, server *vspherelab.Server) placeholders {
	server.AddFleet(t)
	return placeholders{"UUID": server.VM(t, "/DC0/vm/prod/web").UUID(context.Background())}
}

// listInventories takes each task's arguments as an inventory file, and gives the JSON that AWX would import, as printed.
// Both plugins read one simulator, since neither changes it.
func listInventories(t lab.T, topic topic) (peer, ours []outcome) {
	fmt.Println("Listing", len(topic.Tasks), "inventories through both collections")
	server := vspherelab.Start(t, vspherelab.Options{ForPeer: true})
	furnishFleet(t, server)
	for _, task := range topic.Tasks {
		list := func(collection string) gjson.Result {
			file := vspherelab.InventoryFile(t, collection, vspherelab.ForPeer(server.Args()).With(task.Args))
			command := vspherelab.PeerInventoryCommand(t, file)
			command.Args = append(command.Args, "--export")
			inventory, _ := vspherelab.ListInventory(t, command)
			return inventory.Result
		}
		theirs, own := list(peerCollection).Value(), list(ourCollection).Value()
		if strings.Contains(fmt.Sprint(task.Args["properties"]), "[all") {
			dropNewerMembers(own, theirs, 0)
		}
		result := func(inventory any) outcome {
			return outcome{gjson.Parse(lab.JSON(t, lab.Args{"inventory": inventory})), facts{}}
		}
		peer, ours = append(peer, result(theirs)), append(ours, result(own))
	}
	return peer, ours
}

// dropNewerMembers leaves out the members of a VM's data that the peer's pyVmomi is too old to know.
func dropNewerMembers(ours, theirs any, depth int) {
	// Above this are _meta, hostvars, and the hosts, which must agree.
	const variablesDepth = 3
	switch ours := ours.(type) {
	case map[string]any:
		known, _ := theirs.(map[string]any)
		maps.DeleteFunc(ours, func(name string, _ any) bool {
			_, has := known[name]
			return !has && known != nil && depth >= variablesDepth
		})
		for name, member := range ours {
			dropNewerMembers(member, known[name], depth+1)
		}
	case []any:
		known, _ := theirs.([]any)
		for i := range min(len(ours), len(known)) {
			dropNewerMembers(ours[i], known[i], depth+1)
		}
	}
}
