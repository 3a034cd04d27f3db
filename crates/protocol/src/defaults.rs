//! Declares a record once and gets both of its forms.

/// Declares a record with defaults as two structs: the *complete* form that a world stores, and
/// the *given* form that a caller writes, in which every field with a default may be left out.
///
/// The complete form is made `From` the given form, and can `merge` another one into itself.
macro_rules! with_defaults {
    (
        $(#[$doc:meta])*
        pub struct $complete:ident, given as $given:ident {
            $($(#[$meta:meta])* $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        with_defaults! {
            $(#[$doc])*
            pub struct $complete, given as $given {} and optionally {
                $($(#[$meta])* $field: $type = $default,)*
            }
        }

        impl Default for $complete {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl Default for $given {
            fn default() -> Self {
                Self { $($field: None,)* }
            }
        }
    };
    (
        $(#[$doc:meta])*
        pub struct $complete:ident, given as $given:ident {
            $($(#[$required_meta:meta])* $required:ident: $required_type:ty,)*
        } and optionally {
            $($(#[$meta:meta])* $field:ident: $type:ty = $default:expr,)*
        }
    ) => {
        $(#[$doc])*
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        pub struct $complete {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $($(#[$meta])* pub $field: $type,)*
        }

        #[doc = concat!("The fields of [`", stringify!($complete), "`] that a caller gave.")]
        #[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[serde(rename_all = "camelCase", deny_unknown_fields)]
        #[schemars(description = "")]
        pub struct $given {
            $($(#[$required_meta])* pub $required: $required_type,)*
            $(
                $(#[$meta])*
                #[serde(skip_serializing_if = "Option::is_none")]
                #[schemars(extend("default" = std::convert::identity::<$type>($default)))]
                pub $field: Option<$type>,
            )*
        }

        impl From<$given> for $complete {
            fn from(given: $given) -> Self {
                Self {
                    $($required: given.$required,)*
                    $($field: given.$field.unwrap_or_else(|| $default),)*
                }
            }
        }

        impl $complete {
            /// Replaces each field that was given, and keeps the rest.
            pub fn merge(&mut self, given: $given) {
                $(self.$required = given.$required;)*
                $(if let Some(value) = given.$field {
                    self.$field = value;
                })*
            }
        }
    };
}
pub(crate) use with_defaults;
