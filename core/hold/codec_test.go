package hold

import (
	"math/rand"
	"reflect"
	"testing"
	"testing/quick"
)

func dropEmptyLists(message reflect.Value) {
	for _, field := range message.Fields() {
		switch {
		case field.Kind() == reflect.Struct:
			dropEmptyLists(field)
		case field.Kind() == reflect.Slice && field.Len() == 0:
			field.SetZero()
		}
	}
}

func TestEveryFieldSurvivesAndNoCutMessageIsTaken(t *testing.T) {
	random := rand.New(rand.NewSource(1))
	for _, kind := range []Message{&Claim{}, &Plan{}, &Receipt{}, &Question{}, &Answer{}, &Changed{}, &Covered{}, &Report{}, &Noted{}, &Handover{}, &Kept{}} {
		for range 10 {
			filled, _ := quick.Value(reflect.TypeOf(kind).Elem(), random)
			dropEmptyLists(filled)
			sent := filled.Addr().Interface().(Message)
			body := Encode(sent)
			if got, err := Decode(body); err != nil || !reflect.DeepEqual(got, sent) {
				t.Fatalf("sent %+v, got %+v, %v", sent, got, err)
			}
			if got, err := Decode(body[:random.Intn(len(body))]); err == nil {
				t.Fatalf("a cut message was read as %+v", got)
			}
		}
	}
}
