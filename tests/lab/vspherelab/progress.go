package vspherelab

import (
	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"

	"settle/tests/lab"
)

// SetProgress waits until a task is running, as one that a Fault holds is, and says how far it has come.
func (s *Server) SetProgress(t lab.T, percent int32) {
	t.Helper()
	registry := s.model.Map()
	lab.Eventually(t, "a task is running", func() (found bool) {
		for _, object := range registry.AllReference("Task") {
			task, running := object.(*simulator.Task), false
			registry.WithLock(&simulator.Context{}, task, func() { running = task.Info.State == types.TaskInfoStateRunning })
			if running {
				s.Set(task.Self, "info.progress", percent)
				found = true
			}
		}
		return found
	})
}
