"""What the estimators and the cross-validated studies share."""
