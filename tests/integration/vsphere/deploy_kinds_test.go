package vsphere_test

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"settle/tests/lab"
	"settle/tests/lab/vspherelab"
)

// imageCase is an image, and the VM that must come of it.
type imageCase struct {
	name    string
	image   vspherelab.Image
	options string
	// hardware is as hardwareOf gives it. uploads has the content that each device must get.
	hardware string
	uploads  map[string]string
	// values are expected of the VM's properties.
	values string
}

// hardwareOf sums a VM up: CPUs, memory, and the disks, drives and NICs.
func hardwareOf(machine vspherelab.Machine) string {
	size := machine.Read().Get("config.hardware")
	parts := []string{fmt.Sprintf("%s CPU %s MB", size.Get("numCPU"), size.Get("memoryMB"))}
	for _, device := range machine.Devices() {
		switch words := strings.Fields(device); {
		case words[0] == "disk":
			parts = append(parts, "disk "+words[2])
		case words[0] == "nic":
			parts = append(parts, "nic "+words[3])
		case words[0] == "cdrom" && strings.Contains(device, ".iso"):
			parts = append(parts, "iso")
		}
	}
	return strings.Join(parts, ", ")
}

// deploysEach deploys each image as an OVA and from a folder: in check mode, for real, and once more.
func (s *site) deploysEach(cases []imageCase) {
	for i, test := range cases {
		for form, write := range map[string]func(lab.T) string{"ova": test.image.OVA, "folder": test.image.OVF} {
			s.t.Run(test.name+"/"+form, func(t *testing.T) {
				s, name := s.in(t), fmt.Sprint(form, i)
				image, options := write(t), []string{"name: " + name, test.options}
				const imported = "ops.#.op: [import, power], warnings: null"
				s.Reset(nil)
				s.expect(s.deploy(image, append(options, checkMode)...).Changed(t), imported)
				s.expectNoWrites()
				s.expect(s.deploy(image, options...).Changed(t), imported)
				s.expectMade(s.VM(t, "/DC0/vm/"+name), test)
				s.Reset(nil)
				s.expectWarnings(s.deploy(image, options...).Unchanged(t))
				s.expectNoWrites()
			})
		}
	}
}

func (s *site) expectMade(machine vspherelab.Machine, want imageCase) {
	s.t.Helper()
	expectText(s.t, hardwareOf(machine), want.hardware)
	s.expect(machine.Read(), "runtime.powerState: poweredOn, "+want.values)
	uploads := map[string]string{}
	for _, file := range s.Imported(machine.Reference()) {
		if file.Method != "" {
			uploads[file.Device] = string(file.Content)
		}
	}
	if diff := cmp.Diff(want.uploads, uploads); diff != "" {
		s.t.Fatalf("uploads (-want +got):\n%.1000s", diff)
	}
}

// edited is the lab's descriptor, with each old text replaced by the new one that follows it.
func edited(pairs ...string) string {
	return strings.NewReplacer(pairs...).Replace(vspherelab.Descriptor)
}

// packed is a descriptor, a manifest, and files that are given as names and contents in turn.
func packed(descriptor string, files ...string) vspherelab.Image {
	image := vspherelab.Image{{Name: "appliance.ovf", Content: descriptor}}
	for i := 0; i < len(files); i += 2 {
		image = append(image, vspherelab.ImageFile{Name: files[i], Content: files[i+1]})
	}
	return image.Signed()
}

func gzipped(t *testing.T, content string) string {
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, err := io.WriteString(writer, content)
	lab.Must(t, errors.Join(err, writer.Close()))
	return compressed.String()
}

// item is a piece of hardware. Its fields are given as names and values in turn.
func item(element string, fields ...string) string {
	text := "<" + element + ">"
	for i := 0; i < len(fields); i += 2 {
		text += fmt.Sprintf("<rasd:%s>%s</rasd:%[1]s>", fields[i], fields[i+1])
	}
	return text + "</" + strings.Fields(element)[0] + ">"
}

const (
	endOfFiles    = "</References>"
	endOfDisks    = "</DiskSection>"
	endOfHardware = "</VirtualHardwareSection>"
	ownDisk       = `ovf:href="disk1.vmdk"`
	smallVM       = "1 CPU 512 MB, disk 1024, nic VM"
)

func TestDeployEachKindOfImage(t *testing.T) {
	zipped, oneDisk := gzipped(t, "system"), map[string]string{"disk:0": "system"}
	secondDisk := func(element, href string) string {
		return edited(ownDisk, `ovf:href="a/disk.vmdk"`, endOfFiles, `<File ovf:id="file2" ovf:href="`+href+`"/>`+endOfFiles,
			endOfDisks, `<Disk ovf:diskId="disk2" ovf:fileRef="file2" ovf:capacity="2147483648"/>`+endOfDisks,
			endOfHardware, item(element, "InstanceID", "6", "ResourceType", "17", "Parent", "3", "HostResource", "ovf:/disk/disk2")+endOfHardware)
	}
	onlyInLarge := secondDisk(`Item ovf:configuration="large"`, "data.vmdk")
	vcenter(t).deploysEach([]imageCase{
		{
			name: "namesakes in subfolders", image: packed(secondDisk("Item", "b/disk.vmdk"), "b/disk.vmdk", "data", "a/disk.vmdk", "system"),
			hardware: "1 CPU 512 MB, disk 1024, disk 2048, nic VM", uploads: map[string]string{"disk:0": "system", "disk:1": "data"},
		},
		{
			name:     "chunks",
			image:    packed(edited(ownDisk, ownDisk+` ovf:chunkSize="3" ovf:size="6"`), "disk1.vmdk.000000001", "tem", "disk1.vmdk.000000000", "sys"),
			hardware: smallVM, uploads: oneDisk,
		},
		{
			name: "gzip", image: packed(edited(ownDisk, `ovf:href="disk1.vmdk.gz" ovf:compression="gzip"`), "disk1.vmdk.gz", zipped),
			hardware: smallVM, uploads: oneDisk,
		},
		{
			name: "gzip in chunks",
			image: packed(edited(ownDisk, ownDisk+` ovf:compression="gzip" ovf:chunkSize="20"`),
				"disk1.vmdk.000000000", zipped[:20], "disk1.vmdk.000000001", zipped[20:]),
			hardware: smallVM, uploads: oneDisk,
		},
		{
			name: "NVRAM and an ISO",
			image: packed(edited(endOfFiles, `<File ovf:id="bios" ovf:href="a.nvram"/><File ovf:id="seed" ovf:href="seed.iso"/>`+endOfFiles,
				endOfHardware, item("Item", "InstanceID", "6", "ResourceType", "20")+
					item("Item", "InstanceID", "7", "ResourceType", "15", "Parent", "6", "HostResource", "ovf:/file/seed")+
					`<ExtraConfig key="nvram" value="ovf:/file/bios"/>`+endOfHardware), "a.nvram", "firmware", "seed.iso", "seed", "disk1.vmdk", "system"),
			hardware: "1 CPU 512 MB, iso, disk 1024, nic VM", uploads: map[string]string{"disk:0": "system", "cdrom:0": "seed", "nvram": "firmware"},
		},
		{name: "an option that needs no second disk", image: packed(onlyInLarge, "a/disk.vmdk", "system"), hardware: smallVM, uploads: oneDisk},
		{
			name: "an option that does", image: packed(onlyInLarge, "a/disk.vmdk", "system", "data.vmdk", "data"), options: "deployment_option: large",
			hardware: "4 CPU 512 MB, disk 1024, disk 2048, nic VM", uploads: map[string]string{"disk:0": "system", "disk:1": "data"},
		},
		{
			name: "a blank disk", image: packed(edited(` ovf:fileRef="file1"`, "")), hardware: smallVM, uploads: map[string]string{},
		},
		{
			name: "files that no device uses",
			image: packed(edited(endOfFiles, `<File ovf:id="a" ovf:href="doc/notes.txt"/><File ovf:id="b" ovf:href="absent.txt"/>`+
				`<File ovf:id="c" ovf:href="https://127.0.0.1/icon.png"/>`+endOfFiles), "doc/notes.txt", "notes", "disk1.vmdk", "system"),
			hardware: smallVM, uploads: oneDisk,
		},
		{
			name: "OVF 2.0",
			image: packed(edited("envelope/1", "envelope/2", endOfHardware,
				item("EthernetPortItem", "InstanceID", "6", "ResourceType", "10", "ResourceSubType", "E1000", "Connection", "Management")+endOfHardware),
				"disk1.vmdk", "system"),
			options: "networks: {Management: DC0_DVPG0}", hardware: "1 CPU 512 MB, disk 1024, nic DC0_DVPG0, nic DC0_DVPG0", uploads: oneDisk,
		},
		{
			name: "a vApp of one VM", image: packed(inVApp(""), "disk1.vmdk", "system"), options: "properties: {domain: example.org, hostname: a}",
			hardware: smallVM, uploads: oneDisk,
			values: `config.annotation: Of the vApp, config.vAppConfig.property.#.id: [hostname, tier, domain, site, search, word, pin],
				config.vAppConfig.property.#.value: [a, null, example.org, null, example.org, null, null]`,
		},
	})
}

// inVApp puts the lab's VM in a collection, after more. The VM's property search refers to the collection's domain.
func inVApp(more string) string {
	return edited("<VirtualSystem ", `<VirtualSystemCollection ovf:id="shop"><Info/><Name>Shop</Name>
		<StartupSection><Item ovf:id="appliance" ovf:order="1"/></StartupSection>
		<AnnotationSection><Annotation>Of the vApp</Annotation></AnnotationSection>
		<ProductSection>
		  <Property ovf:key="domain" ovf:type="string" ovf:userConfigurable="true"/><Property ovf:key="site" ovf:type="string" ovf:value="eu"/>
		</ProductSection>
		<ProductSection ovf:class="shop"><Property ovf:key="pin" ovf:type="string" ovf:userConfigurable="true" ovf:password="true"/></ProductSection>`+
		more+"<VirtualSystem ", "</VirtualSystem>", "</VirtualSystem></VirtualSystemCollection>",
		`<ProductSection ovf:class="admin">`, `<ProductSection ovf:class="dns"><Property ovf:key="search" ovf:type="string" ovf:value="${domain}"/>
		</ProductSection><ProductSection ovf:class="admin">`)
}

func TestDeployAVAppOfOneVMToAHost(t *testing.T) {
	s := start(t, vspherelab.Options{ESXi: true})
	s.Reset(nil)
	s.deploy(packed(inVApp(`<VirtualSystem ovf:id="second"/>`)).OVA(t), "datacenter: null").Failed(t, "validate", "a vApp of 2 VMs")
	s.expectNoWrites()

	image := packed(inVApp("<ResourceAllocationSection/>"), "disk1.vmdk", "system").OVA(t)
	options := "datacenter: null, name: null, allow_duplicates: false, inject_ovf_env: true, properties: {domain: example.org, shop.pin: hush-4711}"
	result := s.deploy(image, options, "_ansible_diff: true").Changed(t)
	s.expect(result, "ops.#.op: [import, reconfig, power], instance.hw_name: Example Appliance")
	s.expectWarnings(result, "without its vApp", "reservations")
	environment := s.Sent(t, "ReconfigVM_Task").Get("spec.extraConfig.0.value").Str
	for _, property := range []string{`"dns.search" oe:value="example.org"`, `"domain" oe:value="example.org"`, `"shop.pin" oe:value="hush-4711"`} {
		if !strings.Contains(environment, property) {
			t.Errorf("the guest's environment lacks %s:\n%s", property, environment)
		}
	}
	if again := s.deploy(image, options).Unchanged(t); strings.Contains(result.Raw+again.Raw, "hush-4711") {
		t.Errorf("the vApp's password was printed: %s%s", result.Raw, again.Raw)
	}
}

func TestDeployRefusesAFileOutsideTheImageOrInPieces(t *testing.T) {
	s := vcenter(t)
	s.Reset(nil)
	for phrase, image := range map[string]vspherelab.Image{
		"only files in its own folder":    packed(edited(ownDisk, `ovf:href="a/../../disk1.vmdk"`)),
		"disk1.vmdk.000000001 is missing": packed(edited(ownDisk, ownDisk+` ovf:chunkSize="3" ovf:size="6"`), "disk1.vmdk.000000000", "sys"),
	} {
		s.deploy(image.OVA(t), checkMode).Failed(t, "validate", phrase)
		s.deploy(image.OVF(t)).Failed(t, "validate", phrase)
	}
	s.expectNoWrites()
}
