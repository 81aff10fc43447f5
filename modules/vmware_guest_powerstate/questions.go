package vmwareguestpowerstate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/vmware/govmomi/vim25/types"

	"settle/pkg/ansible"
	"settle/pkg/clock"
	"settle/pkg/plan"
	"settle/pkg/vsphere"
	"settle/pkg/vsphere/task"
	"settle/pkg/vsphere/vm/apply"
	"settle/pkg/vsphere/vm/vmread"
	"settle/pkg/wait"
	"settle/pkg/web"
)

const (
	opAnswer = "answer"
	// mostAnswers ends a run whose answer, such as Retry, only brings the question back.
	mostAnswers = 10
)

type question = types.VirtualMachineQuestionInfo

// choose gives the first of the answers that fits the question, and the key of its choice.
func choose(answers []answer, asked *question) (chosen answer, key string, fits bool) {
	same := func(typed, actual string) bool {
		return actual != "" && strings.EqualFold(strings.TrimSpace(typed), actual)
	}
	for _, given := range answers {
		if !slices.ContainsFunc(asked.Message, func(message types.VirtualMachineMessage) bool { return same(given.Question, message.Id) }) {
			continue
		}
		for _, offered := range asked.Choice.ChoiceInfo {
			choice := offered.GetElementDescription()
			if same(given.Response, choice.Label) || same(given.Response, choice.Key) || same(given.Response, choice.Summary) {
				return given, choice.Key, true
			}
		}
	}
	return answer{}, "", false
}

func questionWords(asked *question) string {
	return task.Question(map[string]any{task.QuestionPath: *asked}).Error()
}

func adviceFor(asked *question) string {
	if len(asked.Message) == 0 {
		return "The question has no message id for the option answer to name, so answer it in the vSphere Client"
	}
	return fmt.Sprintf("No entry of the option answer fits; give one with question: %s and one of those responses", asked.Message[0].Id)
}

// answerer sends the answers of one run.
type answerer struct {
	runner  *apply.Runner
	answers []answer
	// sent has a difference for each answer, for the diff.
	sent plan.Differences
}

// unblock answers a question that an earlier task left open, and waits for the work that the question held up.
func (a *answerer) unblock(ctx context.Context) error {
	if err := a.send(ctx, a.runner.VM.Runtime.Question); err != nil {
		return err
	}
	if a.runner.Session.Run.CheckMode {
		a.runner.VM.Runtime.Question = nil
		return nil
	}
	return ansible.Fail(opAnswer, a.runner.AwaitOthers(ctx))
}

// answerNow is the runner's Answer.
func (a *answerer) answerNow(ctx context.Context) error {
	asked, err := a.read(ctx)
	if err != nil || asked == nil {
		return err
	}
	return a.send(ctx, asked)
}

func (a *answerer) read(ctx context.Context) (*question, error) {
	machine, err := vmread.Properties(ctx, a.runner.Session, a.runner.VM.Self, []string{"runtime"})
	if err != nil {
		return nil, err
	}
	return machine.Runtime.Question, nil
}

func (a *answerer) send(ctx context.Context, asked *question) error {
	chosen, key, fits := choose(a.answers, asked)
	if !fits {
		return errors.New(adviceFor(asked))
	}
	if len(a.sent) == mostAnswers {
		return fmt.Errorf("It has asked again after each of %d answers", mostAnswers)
	}
	a.sent.Add("answer to "+chosen.Question, nil, chosen.Response)
	r := a.runner
	err := r.Session.Run.Apply(ctx, ansible.Write{
		Op: opAnswer, Target: r.Path() + ": " + chosen.Question,
		Do: func(ctx context.Context) error {
			return r.Session.Call(ctx, &types.AnswerVM{This: r.VM.Self, QuestionId: asked.Id, AnswerChoice: key})
		},
		Verify: func(ctx context.Context) (ansible.Effect, error) {
			now, err := a.read(ctx)
			if now != nil && now.Id == asked.Id {
				return ansible.NoEffect, errors.New("vCenter may not have heard of the answer yet")
			}
			return ansible.FullEffect, err
		},
	})
	// ConcurrentAccess says that someone else has just answered.
	if err != nil && !vsphere.IsFault(err, "ConcurrentAccess") || r.Session.Run.CheckMode {
		return err
	}
	return ansible.Fail(opAnswer, a.awaitWithdrawal(ctx, asked))
}

// awaitWithdrawal keeps the next wait from seeing the same question, which vCenter shows until the host has reported back.
func (a *answerer) awaitWithdrawal(ctx context.Context, asked *question) error {
	machine := vsphere.Target{Ref: a.runner.VM.Self, Paths: []string{task.QuestionPath}}
	source := &vsphere.Watcher{Session: a.runner.Session, Targets: vsphere.Fixed(machine)}
	judge := func(context.Context) wait.Verdict {
		if now, open := source.Seen[machine.Ref][task.QuestionPath].(question); open && now.Id == asked.Id {
			return wait.NotYet("", "%v", clock.ErrDeadline)
		}
		return wait.Done
	}
	return wait.Until(ctx, web.RequestTimeout, source, judge, func(_ context.Context, end wait.Ending) error {
		_, err := end.Blame("", wait.Sighting{})
		return fmt.Errorf("The answer was sent, and the question was not seen to go: %w", err)
	})
}
