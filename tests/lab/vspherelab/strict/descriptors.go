package strict

import (
	"encoding/xml"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/vmware/govmomi/ovf"
)

// descriptor is an OVF, as DSP0243 defines it. govmomi's own type lacks OVF 2.0's NICs.
type descriptor struct {
	Files   []ovf.File            `xml:"References>File"`
	Disks   []ovf.VirtualDiskDesc `xml:"DiskSection>Disk"`
	Options []struct {
		ID      string `xml:"id,attr"`
		Default bool   `xml:"default,attr"`
	} `xml:"DeploymentOptionSection>Configuration"`
	Collection *struct{} `xml:"VirtualSystemCollection"`
	System     struct {
		ID       string           `xml:"id,attr"`
		Notes    string           `xml:"AnnotationSection>Annotation"`
		Products []productSection `xml:"ProductSection"`
		Guest    struct {
			Type string `xml:"osType,attr"`
		} `xml:"OperatingSystemSection"`
		Hardware *struct {
			Families string         `xml:"System>VirtualSystemType"`
			Settings []ovf.Config   `xml:"ExtraConfig"`
			Others   []hardwareItem `xml:",any"`
		} `xml:"VirtualHardwareSection"`
	} `xml:"VirtualSystem"`
}

type productSection struct {
	Class      string         `xml:"class,attr"`
	Instance   string         `xml:"instance,attr"`
	Product    string         `xml:"Product"`
	Properties []ovf.Property `xml:"Property"`
}

func (p productSection) keyOf(property ovf.Property) string {
	return strings.Trim(p.Class+"."+property.Key+"."+p.Instance, ".")
}

type hardwareItem struct {
	XMLName       xml.Name
	Configuration string `xml:"configuration,attr"`
	InstanceID    string
	// DraftID is how drafts of the standard spell InstanceID.
	DraftID                                           string `xml:"InstanceId"`
	ResourceType                                      int32
	ResourceSubType, Parent, HostResource, Connection string
	VirtualQuantity                                   int64
}

// The resource types of CIM.
const (
	cimOther    = 1
	cimCPU      = 3
	cimMemory   = 4
	cimIDE      = 5
	cimSCSI     = 6
	cimEthernet = 10
	cimCD       = 15
	cimDisk     = 17
	cimSATA     = 20
)

// itemsIn lists the hardware of a deployment option. Without one, that is the default option, or else the first.
func (d *descriptor) itemsIn(option string) []hardwareItem {
	if option == "" {
		for i, offered := range d.Options {
			if i == 0 || offered.Default {
				option = offered.ID
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(d.System.Hardware.Others), func(item hardwareItem) bool {
		return !slices.Contains([]string{"Item", "StorageItem", "EthernetPortItem"}, item.XMLName.Local) ||
			item.Configuration != "" && !slices.Contains(strings.Fields(item.Configuration), option)
	})
}

// fileAt takes a file's id, or a reference such as ovf:/file/id. It is nil if there is no such file.
func (d *descriptor) fileAt(reference string) *ovf.File {
	if i := slices.IndexFunc(d.Files, func(file ovf.File) bool { return file.ID == path.Base(reference) }); i >= 0 {
		return &d.Files[i]
	}
	return nil
}

// diskAt takes a reference such as ovf:/disk/id. A blank disk has no file.
func (d *descriptor) diskAt(reference string) (bytes int64, file *ovf.File) {
	for _, disk := range d.Disks {
		if disk.DiskID != path.Base(reference) {
			continue
		}
		bytes, _ = strconv.ParseInt(disk.Capacity, 10, 64)
		exponent, _ := strconv.Atoi(strings.TrimPrefix(textOf(disk.CapacityAllocationUnits), "byte * 2^"))
		return bytes * int64(math.Exp2(float64(exponent))), d.fileAt(textOf(disk.FileRef))
	}
	return 0, nil
}

func textOf(attribute *string) string {
	if attribute == nil {
		return ""
	}
	return *attribute
}
