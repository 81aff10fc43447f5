package strict

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/vmware/govmomi/simulator"
	"github.com/vmware/govmomi/vim25/types"
)

func init() {
	addMethod("AnswerVM", method{privilege: "VirtualMachine.Interact.AnswerQuestion", check: answersFitTheirQuestion, perform: answerQuestion})
	for _, name := range []string{"PowerOnVM_Task", "PowerOffVM_Task", "ResetVM_Task", "SuspendVM_Task", "ShutdownGuest", "RebootGuest"} {
		addMethod(name, method{check: questionsHoldThePower})
	}
}

type questions struct {
	last atomic.Int64
	// answered has a channel for each open question's id.
	answered sync.Map
}

// Ask makes a VM ask a question, whose choices have the keys 0, 1 and so on. The channel is closed by the answer,
// so as a Fault's Hold it makes a task wait for that.
func (l *Layer) Ask(vm Ref, messageID, text string, labels ...string) <-chan struct{} {
	open, answered := stateOf[questions](l), make(chan struct{})
	question := types.VirtualMachineQuestionInfo{
		Id: fmt.Sprint("_vmx", open.last.Add(1)), Text: text, Message: []types.VirtualMachineMessage{{Id: messageID, Text: text}},
	}
	for key, label := range labels {
		question.Choice.ChoiceInfo = append(question.Choice.ChoiceInfo, &types.ElementDescription{Key: fmt.Sprint(key), Description: types.Description{Label: label, Summary: label}})
	}
	open.answered.Store(question.Id, answered)
	l.registry.AtomicUpdate(&simulator.Context{Map: l.registry}, l.vm(vm), []types.PropertyChange{{Name: "runtime.question", Val: question}})
	return answered
}

// answersFitTheirQuestion: API, AnswerVM's parameters and its ConcurrentAccess.
func answersFitTheirQuestion(c *call) *refusal {
	request, question := c.request.(*types.AnswerVM), c.vm(c.this).Runtime.Question
	chosen := func(choice types.BaseElementDescription) bool {
		return choice.GetElementDescription().Key == request.AnswerChoice
	}
	switch {
	case question == nil:
		return refuse(&types.ConcurrentAccess{}, "Cannot complete operation due to concurrent modification by another operation.")
	case question.Id != request.QuestionId:
		return invalidArgument("questionId")
	case !slices.ContainsFunc(question.Choice.ChoiceInfo, chosen):
		return invalidArgument("answerChoice")
	}
	return nil
}

func answerQuestion(c *call) (any, *refusal) {
	c.set(c.vm(c.this), "runtime.question", nil)
	if answered, asked := stateOf[questions](c.Layer).answered.LoadAndDelete(c.request.(*types.AnswerVM).QuestionId); asked {
		close(answered.(chan struct{}))
	}
	return nil, nil
}

// questionsHoldThePower: a VM stands still while its question is open. API, VirtualMachineRuntimeInfo.question; reports give the fault.
func questionsHoldThePower(c *call) *refusal {
	if vm := c.vm(c.this); vm != nil && vm.Runtime.Question != nil {
		return refuse(&types.QuestionPending{Text: vm.Runtime.Question.Text}, "The operation cannot be allowed at the current time because the virtual machine has a question pending.")
	}
	return nil
}
