package vmwareguestpowerstate

import (
	"errors"
	"strings"
	"time"

	"settle/pkg/ansible"
	"settle/pkg/optional"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/controlchars"
	"settle/pkg/vsphere/vm"
	"settle/pkg/vsphere/vm/power"
)

type options struct {
	vm.Identity
	State              string   `option:"state" default:"present" choices:"present,powered-on,poweredon,powered-off,poweredoff,restarted,suspended,shutdown-guest,shutdownguest,reboot-guest,rebootguest" doc:"The state to reach. present is powered-on. restarted resets the VM, or powers it on if it is off. The guest states need VMware Tools."`
	Force              bool     `option:"force" default:"false" doc:"Allow changing the power of a suspended VM."`
	StateChangeTimeout int64    `option:"state_change_timeout" default:"0" min:"0" doc:"How many seconds shutdown-guest waits for the VM to be off. With 0 it does not wait."`
	Answer             []answer `option:"answer" excludes:"scheduled_at" doc:"Answers to a question that the VM is waiting on, or that it asks during the task."`

	ScheduledAt         *moment                 `option:"scheduled_at,not_null" doc:"When vCenter is to make the change, in place of now. Either dd/mm/yyyy hh:mm in the time zone of the executing host, or a time with its zone, such as 2035-03-14T02:30:00+01:00. The schedule_task options need it, and a null is refused."`
	ScheduleName        string                  `option:"schedule_task_name" doc:"The scheduled task's name, which is unique in vCenter. This VM's task of that name is changed to match. Left out, the name is made of the state, the VM's id and the time."`
	ScheduleDescription *string                 `option:"schedule_task_description" doc:"The scheduled task's description. Left out, a new task's names the VM and the state."`
	ScheduleEnabled     ansible.Defaulted[bool] `option:"schedule_task_enabled,not_null" default:"true" doc:"Whether the scheduled task is to run."`

	TaskTimeout int64 `option:"task_timeout" default:"3600" min:"1" doc:"How many seconds to follow one vSphere task. After that its outcome is unknown; it is not cancelled."`
	vsphere.Connection
}

type answer struct {
	Question string `json:"question" option:"question,required" doc:"The id of the question's message, such as msg.uuid.altered."`
	Response string `json:"response" option:"response,required" doc:"The choice's label, such as button.uuid.copiedTheVM, or its key or its text."`
}

// Validate settles on one spelling of the state.
func (o *options) Validate() error {
	o.State = strings.ReplaceAll(o.State, "-", "")
	if o.State == "present" {
		o.State = power.StateOn
	}
	return errors.Join(o.Identity.Validate(), controlchars.Check(o), o.validateSchedule())
}

// validateSchedule keeps a task that means to schedule a change, or to cancel one, from making that change now.
func (o *options) validateSchedule() error {
	schedules := o.ScheduleName != "" || optional.ValueOr(o.ScheduleDescription, "") != "" || o.ScheduleEnabled.Given
	if schedules && o.ScheduledAt == nil {
		return errors.New("each schedule_task option needs scheduled_at, also to cancel a scheduled task; " +
			"give its time, or leave those options out to change the power now")
	}
	return nil
}

// moment is the time of a scheduled task.
type moment struct{ at time.Time }

// UnmarshalText refuses an empty text too, since an unset variable would otherwise cut the power now.
func (m *moment) UnmarshalText(text []byte) (err error) {
	m.at, err = parseMoment(string(text), time.Local)
	return err
}

func parseMoment(text string, zone *time.Location) (time.Time, error) {
	const dayFirst = "2/1/2006 15:4"
	text = strings.Join(strings.Fields(text), " ")
	// YAML reads an unquoted time itself, and Ansible may then hand it over with a space for the T.
	if at, err := time.Parse(time.RFC3339, strings.Replace(text, " ", "T", 1)); err == nil {
		return at.Truncate(time.Second), nil
	}
	typed, err := time.Parse(dayFirst, text)
	if err != nil {
		return time.Time{}, errors.New("must be dd/mm/yyyy hh:mm, or a time with its zone such as 2035-03-14T02:30:00+01:00; leave it out to act now")
	}
	at := time.Date(typed.Year(), typed.Month(), typed.Day(), typed.Hour(), typed.Minute(), 0, 0, zone)
	if at.Format(dayFirst) != typed.Format(dayFirst) {
		return time.Time{}, errors.New("is a time that the clocks skip in this host's time zone")
	}
	return at, nil
}
