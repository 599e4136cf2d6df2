//! Regions grown, split or flooded.
