package main

import (
	"fmt"

	"settle/tests/lab"
)

const (
	// playbooks is how many are run, since each has only one first task.
	playbooks = 5
	loopItems = 21
)

// otherCosts are what the same task costs when it is not simply one more task.
type otherCosts struct {
	first, unkept sample
	// item is one more item of a loop, less one more item of the floor's loop.
	item sample
}

var overheadColumns = []string{"Unchanged task, ms", "Over floor and server", "An item of a loop, likewise", "A playbook's first task", "Without kept logins"}

func (c cost) overheadCells() []string {
	return []string{
		c.Name, fmt.Sprintf("%.1f", c.ours.took.median()-c.floor.median()-c.server.median()),
		fmt.Sprintf("%.1f", c.item.median()-c.server.median()), fmt.Sprintf("%.0f", c.first.median()), fmt.Sprintf("%.0f", c.unkept.median()),
	}
}

func measureOtherCosts(t lab.T, tasks Tasks) (found otherCosts) {
	ours := tasks.oursInFull()
	loop, unkept := lab.Args{"loop": make([]int, loopItems)}, lab.Args{"vars": lab.Args{"settle_keep_logins": false}}
	for range min(playbooks, *rounds) {
		took := timeSteps(t, tasks, floor.step(), ours.step(), floor.step(), floor.step(loop), ours.step(), ours.step(), ours.step(loop), ours.step(unkept))
		// took[4] follows another collection's task, and so may ask a credential plugin.
		first, floorOnce, floorLoop, oursOnce, oursLoop, oursUnkept := took[1], took[2], took[3], took[5], took[6], took[7]
		found.first, found.unkept = append(found.first, first), append(found.unkept, oursUnkept)
		found.item = append(found.item, (oursLoop-oursOnce-(floorLoop-floorOnce))/(loopItems-1))
	}
	return found
}
