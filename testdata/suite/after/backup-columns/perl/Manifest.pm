package Manifest;
use strict;
use warnings;

sub load {
    my ($folder) = @_;
    open my $in, '<', "$folder/manifest" or return {};
    my @lines = <$in>;
    chomp @lines;
    my %fields = map { split /=/, $_, 2 } grep { /=/ } @lines;
    return \%fields;
}

sub owner {
    my ($fields) = @_;
    return undef unless defined $fields->{owner};
    return lc $fields->{owner};
}

sub files {
    my ($fields) = @_;
    my ($count) = ($fields->{files} // '') =~ /([0-9]+)/;
    return $count;
}

sub held {
    my ($fields) = @_;
    return defined $fields->{hold} && $fields->{hold} eq 'yes' ? 1 : 0;
}

1;
