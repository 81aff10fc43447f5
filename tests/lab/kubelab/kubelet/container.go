package kubelet

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"
	"syscall"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const (
	// A kubelet's back-off doubles from 10 s to 5 min. The messages say so, but the stand-in waits a tenth of it.
	firstBackOff, longestBackOff = 10 * time.Second, 5 * time.Minute
	haste                        = 10
	// notice is how long a process must last to be seen as ready, since a kubelet too looks only now and then.
	notice = 500 * time.Millisecond
)

type container struct {
	pod  *pod
	spec corev1.Container
	init bool

	state, lastState corev1.ContainerState
	run, previous    *run
	starts           int32
	ready            bool
	probeFailed      bool
	// failures counts the crashes or failed pulls of this image. notBefore is when the next try is due.
	failures  int
	notBefore time.Time
	// backOff is what the container will wait with, once the failure itself has been reported.
	backOff *corev1.ContainerStateWaiting
}

func (c *container) running() bool { return c.state.Running != nil }

func (c *container) sidecar() bool {
	return c.init && c.spec.RestartPolicy != nil && *c.spec.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func (c *container) meantToEnd() bool {
	return !c.sidecar() && (c.init || c.pod.object.Spec.RestartPolicy != corev1.RestartPolicyAlways)
}

func (c *container) initialized() bool {
	return c.sidecar() && c.run != nil || c.state.Terminated != nil && c.state.Terminated.ExitCode == 0
}

// restarts reports whether a container that has ended is started again.
func (c *container) restarts() bool {
	return !c.meantToEnd() || c.state.Terminated.ExitCode != 0 && c.pod.object.Spec.RestartPolicy != corev1.RestartPolicyNever
}

func (c *container) imageIs(word string) bool { return strings.Contains(c.spec.Image, word) }

func (c *container) setImage(image string) {
	if image == c.spec.Image {
		return
	}
	if c.running() {
		c.record(corev1.EventTypeNormal, "Killing", "Container %s definition changed, will be restarted", c.spec.Name)
		c.run.signal(syscall.SIGKILL)
		<-c.run.ended
		c.noteEnd()
		c.wait("ContainerCreating", "")
	}
	c.spec.Image, c.failures, c.notBefore, c.backOff = image, 0, time.Time{}, nil
}

// advance takes one step, so that each state is reported before the next.
func (c *container) advance() {
	switch {
	case c.running():
		c.observe()
	case c.state.Terminated != nil && !c.restarts():
	case c.backOff != nil:
		c.enterBackOff()
	case c.pod.reached(c.notBefore) && c.pull():
		c.start()
	}
}

func (c *container) wait(reason, message string) {
	if c.state.Terminated != nil {
		c.lastState, c.previous = c.state, c.run
	}
	c.state = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: reason, Message: message}}
}

// fail waits for a reason that has no back-off, and records it once.
func (c *container) fail(reason, message string, warnings ...[2]string) {
	if waiting := c.state.Waiting; waiting == nil || waiting.Message != message {
		for _, warning := range warnings {
			c.record(corev1.EventTypeWarning, warning[0], "%s", warning[1])
		}
	}
	c.wait(reason, message)
}

func (c *container) delay() time.Duration {
	delay := min(firstBackOff<<min(c.failures, 5), longestBackOff)
	c.failures++
	c.notBefore = time.Now().Add(delay / haste)
	c.pod.wake()
	return delay
}

func (c *container) enterBackOff() {
	if c.backOff.Reason == "ImagePullBackOff" {
		c.record(corev1.EventTypeNormal, "BackOff", "Back-off pulling image %q", c.spec.Image)
		c.record(corev1.EventTypeWarning, "Failed", "Error: ImagePullBackOff")
	} else {
		c.record(corev1.EventTypeWarning, "BackOff", "Back-off restarting failed container %s in pod %s", c.spec.Name, c.podName())
	}
	c.wait(c.backOff.Reason, c.backOff.Message)
	c.backOff = nil
	c.pod.wake()
}

func (c *container) podName() string {
	return fmt.Sprintf("%s_%s(%s)", c.pod.ref.Name, c.pod.ref.Namespace, c.pod.uid)
}

var reference = regexp.MustCompile(`^([a-zA-Z0-9.-]+(:\d+)?/)?[a-z0-9]+([._/-]+[a-z0-9]+)*(:\w[\w.-]*)?(@\w+:[0-9a-f]{32,})?$`)

func (c *container) pull() bool {
	switch image := c.spec.Image; {
	case !reference.MatchString(image):
		message := fmt.Sprintf("Failed to apply default image tag %[1]q: couldn't parse image name %[1]q: invalid reference format", image)
		c.fail("InvalidImageName", message, [2]string{"InspectFailed", message}, [2]string{"Failed", "Error: InvalidImageName"})
	case !c.imageIs(ImageMissing):
		return true
	case c.spec.ImagePullPolicy == corev1.PullNever:
		message := fmt.Sprintf("Container image %q is not present with pull policy of Never", image)
		c.fail("ErrImageNeverPull", message, [2]string{"ErrImageNeverPull", message}, [2]string{"Failed", "Error: ErrImageNeverPull"})
	default:
		message := fmt.Sprintf("rpc error: code = NotFound desc = failed to pull and unpack image %[1]q: "+
			"failed to resolve reference %[1]q: %[1]s: not found", image)
		c.record(corev1.EventTypeNormal, "Pulling", "Pulling image %q", image)
		c.record(corev1.EventTypeWarning, "Failed", "Failed to pull image %q: %s", image, message)
		c.record(corev1.EventTypeWarning, "Failed", "Error: ErrImagePull")
		c.wait("ErrImagePull", message)
		c.delay()
		c.backOff = &corev1.ContainerStateWaiting{Reason: "ImagePullBackOff",
			Message: fmt.Sprintf("Back-off pulling image %q: ErrImagePull: %s", image, message)}
	}
	return false
}

func (c *container) start() {
	env, err := c.pod.environment(c.spec)
	if err != nil {
		c.fail("CreateContainerConfigError", err.Error(), [2]string{"Failed", "Error: " + err.Error()})
		c.pod.syncSoon()
		return
	}
	c.wait("ContainerCreating", "")
	c.starts++
	c.run, c.probeFailed = c.launch(env), false
	c.state = corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: stamp(c.run.started)}}
	if c.run.startError == "" {
		c.record(corev1.EventTypeNormal, "Started", "Started container %s", c.spec.Name)
	} else {
		c.record(corev1.EventTypeWarning, "Failed", "Error: %s", c.run.startError)
	}
	c.observe()
}

func (c *container) observe() {
	if c.run.process == nil && c.meantToEnd() && c.pod.elapsed(EndAfter, c.run.started) {
		c.run.end(0, "")
	}
	if !c.run.over() {
		c.probe()
		return
	}
	c.noteEnd()
	switch {
	case !c.restarts():
	case c.starts == 1:
		c.pod.wake() // The first restart is at once.
	default:
		c.backOff = &corev1.ContainerStateWaiting{Reason: "CrashLoopBackOff",
			Message: fmt.Sprintf("back-off %s restarting failed container=%s pod=%s", c.delay(), c.spec.Name, c.podName())}
	}
}

func (c *container) probe() {
	passes := !c.imageIs(ImageUnready) && c.pod.elapsed(ReadyAfter, c.run.started)
	if !passes && !c.probeFailed {
		c.record(corev1.EventTypeWarning, "Unhealthy", "Readiness probe failed: HTTP probe failed with statuscode: 503")
	}
	c.probeFailed = !passes
	c.ready = passes && (!c.init || c.sidecar()) && (c.run.process == nil || c.pod.reached(c.run.started.Add(notice)))
}

func (c *container) noteEnd() {
	ended := &corev1.ContainerStateTerminated{ExitCode: c.run.code, Reason: cmp.Or(c.run.reason, "Error"), Message: c.run.startError,
		StartedAt: stamp(c.run.started), FinishedAt: stamp(time.Now()), ContainerID: c.id()}
	if ended.ExitCode == 0 {
		ended.Reason = "Completed"
	} else if ended.Message == "" && c.spec.TerminationMessagePolicy == corev1.TerminationMessageFallbackToLogsOnError {
		ended.Message = c.run.log.tail()
	}
	c.state, c.ready = corev1.ContainerState{Terminated: ended}, c.init && !c.sidecar() && ended.ExitCode == 0
}

// stop sends SIGTERM, and SIGKILL at the deadline.
func (c *container) stop(deadline time.Time) {
	if !c.running() {
		return
	}
	if c.pod.reached(deadline) {
		c.run.signal(syscall.SIGKILL)
	} else {
		c.run.terminate.Do(func() { c.run.signal(syscall.SIGTERM) })
	}
	if c.run.over() {
		c.noteEnd()
	}
}

func (c *container) id() string {
	return fmt.Sprintf("containerd://%x", sha256.Sum256(fmt.Append(nil, c.pod.uid, c.spec.Name, c.starts)))
}

func (c *container) status() corev1.ContainerStatus {
	started := c.running()
	status := corev1.ContainerStatus{Name: c.spec.Name, Image: c.spec.Image, State: c.state, LastTerminationState: c.lastState,
		Ready: c.ready, Started: &started, RestartCount: max(c.starts-1, 0)}
	if c.run != nil {
		status.ContainerID, status.ImageID = c.id(), fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(c.spec.Image)))
	}
	if c.state == (corev1.ContainerState{}) {
		status.State.Waiting = &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}
		if len(c.pod.object.Spec.InitContainers) > 0 {
			status.State.Waiting.Reason = "PodInitializing"
		}
	}
	return status
}

func (c *container) view() view {
	v := view{Dir: c.pod.Dir(c.pod.ref, c.spec.Name), Running: c.running()}
	if waiting := c.status().State.Waiting; waiting != nil {
		v.Waiting = waiting.Reason
	}
	if c.run != nil {
		v.Env, v.Ended, v.Log = c.run.env, c.run.ended, c.run.log
	}
	if c.previous != nil {
		v.Previous = c.previous.log
	}
	return v
}

func (c *container) record(kind, reason, format string, args ...any) {
	list := "containers"
	if c.init {
		list = "initContainers"
	}
	c.pod.record(event{kind, reason, fmt.Sprintf(format, args...), fmt.Sprintf("spec.%s{%s}", list, c.spec.Name)})
}
