package appliance

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestACollectionOfOneVMBecomesThatVM(t *testing.T) {
	vApp := func(content string) string {
		return "<VirtualSystemCollection>" + content + "</VirtualSystemCollection>"
	}
	vm := func(content string) string { return "<VirtualSystem>" + content + "</VirtualSystem>" }
	product := func(content string) string { return "<ProductSection>" + content + "</ProductSection>" }
	const (
		hardware = `<VirtualHardwareSection><!-- kept --><a b='"'>x &amp; <![CDATA[<y>]]></a></VirtualHardwareSection>`
		ip       = `<Property key="ip" value="a&#34;b" password="true"><Label>IP</Label></Property>`
	)
	renamed := func(key string) string { return strings.Replace(ip, `"ip"`, `"`+key+`"`, 1) }
	for _, test := range []struct {
		name, content, want string
		// complete is what becomes of the task's ip: given.
		complete map[string]string
	}{
		{name: "what only a vApp has", content: vApp("<Info/><Name>x</Name><StartupSection/>" + vm(hardware)), want: vm(hardware)},
		{name: "nested, beside an empty one", content: vApp(vApp("") + vApp(vm(""))), want: vm("")},
		{
			name:    "the VM's own notes, and both licences",
			content: vApp("<AnnotationSection>a</AnnotationSection><EulaSection>b</EulaSection>" + vm("<AnnotationSection>c</AnnotationSection><EulaSection>d</EulaSection>")),
			want:    vm("<AnnotationSection>c</AnnotationSection><EulaSection>d</EulaSection><EulaSection>b</EulaSection>"),
		},
		{
			name:    "prefixes",
			content: `<o:VirtualSystemCollection xmlns:o="1" xmlns:v="2" o:id="a"><v:Ip/><o:VirtualSystem xmlns:o="1" o:id="b"/></o:VirtualSystemCollection>`,
			want:    `<o:VirtualSystem xmlns:o="1" o:id="b" xmlns:v="2"><v:Ip></v:Ip></o:VirtualSystem>`,
		},
		{
			name: "the VM's own property", content: vApp(product(ip) + vm(product(`<Property key="ip" value="own"/>`))),
			want: vm(product(`<Property key="ip" value="own"></Property>`)),
		},
		{name: "a reference under the same key", content: vApp(product(ip) + vm(product(`<Property key="ip" value="${ip}"/>`))), want: vm(product(ip))},
		{
			name:    "a reference through two collections",
			content: vApp(product(ip) + vApp(product(`<Property key="mid" value="${ip}"/>`)+vm(product(`<Property key="own" value="${mid}"/>`)))),
			want:    vm(product(renamed("own") + renamed("mid") + ip)), complete: map[string]string{"ip": "given", "mid": "given", "own": "given"},
		},
		{
			name:    "a reference to a property of a class, and one that vSphere resolves",
			content: vApp(`<ProductSection class="c">` + ip + `</ProductSection>` + vm(product(`<Property key="own" value="${c.ip}"/><Property key="dns" value="${dns:lan}"/>`))),
			want:    vm(product(renamed("own")+`<Property key="dns" value="${dns:lan}"></Property>`) + `<ProductSection class="c">` + ip + `</ProductSection>`),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			descriptor, err := parseDescriptor([]byte("<Envelope><References/>" + test.content + "<Strings/></Envelope>"))
			must(t, err)
			want := xml.Header + "<Envelope><References></References>" + test.want + "<Strings></Strings></Envelope>"
			if diff := cmp.Diff(strings.Split(strings.ReplaceAll(want, "\n", ""), "><"), strings.Split(strings.ReplaceAll(descriptor.Text, "\n", ""), "><")); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			given := map[string]string{"ip": "given"}
			if test.complete == nil {
				test.complete = given
			}
			if diff := cmp.Diff(test.complete, descriptor.VApp.Complete(given)); diff != "" {
				t.Errorf("properties (-want +got):\n%s", diff)
			}
		})
	}
	for refusal, content := range map[string]string{
		"holds no VM": vApp(""), "of 2 VMs": vApp(vm("") + vApp(vm(""))), "of 3 VMs": vm("") + vApp(vm("")) + vApp(vm("")),
		"more than 16 MiB": vApp(product(`<Property key="a">`+strings.Repeat("a", 1<<16)+"</Property>") +
			vm(product(strings.Repeat(`<Property key="b" value="${a}"/>`, 300)))),
	} {
		if _, err := parseDescriptor([]byte("<Envelope>" + content + "</Envelope>")); err == nil || !strings.Contains(err.Error(), refusal) {
			t.Errorf("got %v, want %q", err, refusal)
		}
	}
}
