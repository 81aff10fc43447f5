package appliance

import (
	"slices"
	"testing"
)

func TestABooleanThatIsNoneIsLeftToTheServer(t *testing.T) {
	descriptor, err := parseDescriptor([]byte(`<Envelope>
		<DeploymentOptionSection><Configuration id="small" default="yes"/></DeploymentOptionSection>
		<VirtualSystem><ProductSection class="c" required="no">
			<Property key="odd" password="no" userConfigurable="yes"/><Property key="a" password="True"/><Property key="b" password="1"/>
		</ProductSection></VirtualSystem></Envelope>`))
	must(t, err)
	if !slices.Equal(descriptor.DeploymentOptions, []string{"small"}) || !slices.Equal(descriptor.Passwords, []string{"c.a", "c.b"}) {
		t.Errorf("got the options %q and the passwords %q", descriptor.DeploymentOptions, descriptor.Passwords)
	}
}
