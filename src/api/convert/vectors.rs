//! The vectors of other crates.

use super::CustomType;

macro_rules! vectors {
    ($($vector:ty => $array:ty,)*) => {$(
        impl CustomType for $vector {
            type Repr = $array;

            #[inline]
            fn from_repr(parts: $array) -> Result<$vector, String> {
                Ok(parts.into())
            }

            #[inline]
            fn into_repr(self) -> $array {
                self.into()
            }
        }
    )*};
}

#[cfg(feature = "glam")]
vectors! {
    glam::Vec2 => [f32; 2],
    glam::Vec3 => [f32; 3],
    glam::Vec3A => [f32; 3],
    glam::DVec2 => [f64; 2],
    glam::DVec3 => [f64; 3],
}

#[cfg(feature = "mint")]
vectors! {
    mint::Vector2<f32> => [f32; 2],
    mint::Vector2<f64> => [f64; 2],
    mint::Vector3<f32> => [f32; 3],
    mint::Vector3<f64> => [f64; 3],
    mint::Point2<f32> => [f32; 2],
    mint::Point2<f64> => [f64; 2],
    mint::Point3<f32> => [f32; 3],
    mint::Point3<f64> => [f64; 3],
}
