//! Groups and flow fields.

use crate::dimension::Dimension;
use crate::hub::Hub;
use godot::prelude::*;
use std::cell::RefCell;
use std::rc::Weak;
use worldnav::{Error, FieldId, Formation, GroupOrder};

/// A group's order in the world's coordinates. Zero stands for no spacing and no facing.
pub(crate) fn group_order<V: Dimension>(
    hub: &mut Hub,
    to: V,
    formation: &str,
    spacing: f64,
    facing: V,
) -> Result<GroupOrder, Box<dyn std::error::Error>> {
    let formation: Formation = serde_json::from_value(formation.into())?;
    let mut order =
        GroupOrder::to(hub.nav.ground_at(hub.inward.point(to.triple()))?).keeping(formation);
    order.spacing = (spacing != 0.0).then(|| hub.inward.length(spacing));
    order.facing = Some(hub.inward.vector(facing.triple())).filter(|&it| it != [0.0; 3]);
    Ok(order)
}

/// A field that is removed with its holder.
pub(crate) struct HeldField(pub(crate) Weak<RefCell<Hub>>, pub(crate) FieldId);

impl Drop for HeldField {
    fn drop(&mut self) {
        _ = self.0.upgrade().map(|hub| hub.borrow_mut().nav.remove_field(self.1));
    }
}

macro_rules! field_class {
    ($Class:ident, $Vector:ident) => {
        /// The way to one goal from everywhere, for swarms that a script moves.
        ///
        /// Get one from `create_field` of a world's queries. It lasts while a script holds it.
        #[derive(GodotClass)]
        #[class(no_init)]
        pub(crate) struct $Class {
            pub(crate) field: HeldField,
        }

        #[godot_api]
        impl $Class {
            /// The `direction` to walk in at a point, and about the `cost` from there. Empty if no way leads to the goal.
            #[func]
            fn sample(&self, at: $Vector) -> VarDictionary {
                Hub::ask(&self.field.0, |hub| -> Result<_, Error> {
                    let at = hub.nav.ground_at(hub.inward.point(at.triple()))?;
                    let Some(flow) = hub.nav.flow(self.field.1, at)? else {
                        return Ok(VarDictionary::new());
                    };
                    Ok(vdict! {
                        "direction" => hub.direction::<$Vector>(flow.direction),
                        "cost" => hub.outward.length(flow.cost),
                    })
                })
            }
        }
    };
}

field_class!(WorldNavField3D, Vector3);
field_class!(WorldNavField2D, Vector2);
