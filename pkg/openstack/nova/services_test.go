package nova

import "testing"

func TestWhatCountsAsAHeartbeat(t *testing.T) {
	at := func(second string) Service {
		return Service{Host: "h", Status: "enabled", State: "up", UpdatedAt: "2026-01-01T00:00:" + second + ".000000"}
	}
	disabledAt := func(second string) Service {
		service := at(second)
		service.Status = "disabled"
		return service
	}
	replaced, gone := at("20"), at("20")
	replaced.ID, gone.State = "new", "down"
	for name, test := range map[string]struct {
		looks []Service
		heard bool
	}{
		"up at the first look":          {[]Service{at("10")}, false},
		"up, and silent":                {[]Service{at("10"), at("10")}, false},
		"advancing":                     {[]Service{at("10"), at("20"), at("20")}, true},
		"going back":                    {[]Service{at("20"), at("10")}, false},
		"the first ever":                {[]Service{{Host: "h", Status: "enabled", State: "up"}, at("10")}, true},
		"disabled meanwhile":            {[]Service{at("10"), disabledAt("20"), disabledAt("20")}, false},
		"disabled, and then advancing":  {[]Service{at("10"), disabledAt("20"), disabledAt("30")}, true},
		"back from a cell that is down": {[]Service{{Host: "h", Status: "UNKNOWN"}, at("10")}, false},
		"another record":                {[]Service{at("10"), replaced}, false},
		"down again since":              {[]Service{at("10"), at("20"), gone}, false},
	} {
		t.Run(name, func(t *testing.T) {
			heartbeats := Heartbeats{}
			for _, look := range test.looks {
				heartbeats.Note([]Service{look})
			}
			if heard := heartbeats.Heard(test.looks[len(test.looks)-1]); heard != test.heard {
				t.Errorf("heard is %v", heard)
			}
		})
	}
}
